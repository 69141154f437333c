// Files of a store that are written and read whole.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "base/file_system.h"

namespace quern {

// The file's name is durable once its folder is synced.
void WriteDurably(FileSystem& fs, const std::string& path, std::string_view bytes);
// The same, but a crash leaves either the old content or the new.
void ReplaceFile(FileSystem& fs, const std::string& path, std::string_view bytes);

std::string WithChecksum(std::string_view bytes, uint64_t seed = 0);
// Nothing if they fail it.
std::optional<std::string_view> WithoutChecksum(std::string_view bytes, uint64_t seed = 0);

}  // namespace quern
