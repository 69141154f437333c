// What reading some records showed, beyond their rows.
#pragma once

#include <compare>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace quern {

// The properties that tell which of Google Analytics' daily tables an event is from.
constexpr std::string_view kTableDate = "event_date";
constexpr std::string_view kTableStream = "stream_id";

struct TableDay {
  std::string date;
  std::string stream;

  auto operator<=>(const TableDay&) const = default;
};

// The latest value that a call has given to one property of a profile.
struct Trait {
  std::string name;
  std::string json;
  int64_t time;
};

struct InputFacts {
  void SetTrait(std::string_view id, Trait trait);
  // `later` comes after these in the input.
  void Merge(InputFacts later);

  std::set<std::string_view> vendors;
  // Whether any id is not written like 17850.0.
  bool has_plain_ids = false;
  // Whether some of a vendor's events have the column that --user names, and some do not.
  bool has_user_column = false;
  bool lacks_user_column = false;
  uint64_t forgotten_rows = 0;
  std::set<std::string> scrubbed;           // The values of --drop and --hash that named something.
  std::map<TableDay, uint64_t> table_days;  // With the number of events.
  std::unordered_map<std::string, std::vector<Trait>> traits;
  // Of the store that an export was made from.
  std::optional<std::string> timezone;
  std::optional<bool> merge_ids;
};

}  // namespace quern
