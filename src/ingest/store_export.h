// `quern export`: all of a store, in a form that an import turns into the same store.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "base/file_system.h"

namespace quern {

enum class ExportPart : uint8_t { kEvents, kProfiles, kIdentities };

struct ExportOptions {
  bool parquet = false;  // Otherwise JSON lines.
  std::optional<ExportPart> only;
};

struct ExportSummary {
  uint64_t events = 0;
  uint64_t profiles = 0;
  uint64_t links = 0;
};

// `write` is called often, from any thread but never from two at once, and may throw.
ExportSummary ExportStore(FileSystem& fs, const std::string& directory,
                          const ExportOptions& options,
                          const std::function<void(std::string_view)>& write);

}  // namespace quern
