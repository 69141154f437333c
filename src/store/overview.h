#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "store/snapshot.h"

namespace quern {

// What a store holds, counted exactly.
struct Overview {
  std::string timezone;
  bool merges_ids = true;
  uint64_t bytes = 0;  // On disk.
  uint64_t events = 0;
  uint64_t users = 0;  // Who have an event.
  uint64_t profiles = 0;
  std::optional<int64_t> first_time;  // Shifted milliseconds.
  std::optional<int64_t> last_time;
  // These three run from the commonest to the rarest.
  std::vector<std::pair<std::string, uint64_t>> event_names;
  std::vector<ColumnInfo> event_properties;
  std::vector<ColumnInfo> profile_properties;

  // As `quern info --format json` prints it.
  Value ToValue() const;
};

// Scans the names, users and times of all events.
Overview Survey(FileSystem& fs, const std::string& directory);

}  // namespace quern
