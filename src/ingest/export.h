// Writes stored rows back in Mixpanel's formats, with dates and long numbers as they were spelled.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "store/snapshot.h"

namespace quern {

// Both functions take rows that a Snapshot gave, and call `emit` with one JSON object for each.

// {"event": ..., "properties": {"time": ..., "distinct_id": ..., ...}}, with the time in UTC: whole
// seconds, or milliseconds. The id is the canonical one unless `original_ids` is set.
struct EventFormat {
  bool time_in_ms = false;
  bool original_ids = false;
};
void ExportEvents(const Rows& rows, const EventFormat& format,
                  const std::function<void(std::string_view)>& emit);

// {"$distinct_id": ..., "$properties": {...}}, with all properties or only those named.
void ExportProfiles(const Rows& rows, const std::optional<std::vector<std::string>>& properties,
                    const std::function<void(std::string_view)>& emit);

// The UTC milliseconds of each event. Shifted time is less than a day from it, so to select by UTC,
// scan a range that is a day wider on each side, and filter by this.
Buffer<double> UtcTimes(const Rows& rows);

}  // namespace quern
