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

// The fields that `quern export` adds to Mixpanel's, so that importing it gives the same store.
constexpr std::string_view kOriginalIdField = "original_distinct_id";
constexpr std::string_view kReservedField = "reserved_properties";
constexpr std::string_view kLinkField = "link";
constexpr std::string_view kSettingsField = "quern_settings";

struct ExportedRow {
  std::string_view id;           // The canonical one, or empty.
  std::string_view original_id;  // As it was imported.
  std::string_view properties;   // `,"name":value` for each.
  // The rest is for events.
  std::string_view reserved;  // The same, for names that mean something else among properties.
  std::string_view name;
  int64_t time = 0;  // UTC milliseconds.
  double sampling_factor = 1;
};

// All that follows takes rows that a Snapshot gave. `properties` limits those that are read.
void ForEachExported(const Rows& rows, Table table,
                     const std::optional<std::vector<std::string>>& properties,
                     const std::function<void(const ExportedRow&)>& use);

// {"event": ..., "properties": {"time": ..., "distinct_id": ..., ...}}, with the time in UTC: whole
// seconds, or milliseconds.
struct EventFormat {
  bool time_in_ms = false;
  bool lossless = false;  // Whether an import must give the same event.
};
void AppendEventJson(const ExportedRow& event, const EventFormat& format, std::string& out);
void ExportEvents(const Rows& rows, const EventFormat& format,
                  const std::function<void(std::string_view)>& emit);

// {"$distinct_id": ..., "$properties": {...}}, with all properties or only those named.
void AppendProfileJson(std::string_view id, std::string_view properties, std::string& out);
void ExportProfiles(const Rows& rows, const std::optional<std::vector<std::string>>& properties,
                    const std::function<void(std::string_view)>& emit);

// The UTC milliseconds of each event. Shifted time is less than a day from it, so to select by UTC,
// scan a range that is a day wider on each side, and filter by this.
Buffer<double> UtcTimes(const Rows& rows);

}  // namespace quern
