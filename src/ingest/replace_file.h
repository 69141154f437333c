#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "base/file_system.h"

namespace quern {

// A crash leaves the old content or the new. The new is durable once the folder is synced.
inline void ReplaceFile(FileSystem& fs, const std::string& path, std::string_view bytes) {
  const std::unique_ptr<WritableFile> out = fs.Create(path + ".new");
  out->Append(bytes);
  out->Sync();
  fs.Rename(path + ".new", path);
}

}  // namespace quern
