// Times as files spell them.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace quern {

struct ParsedTime {
  enum class Form : uint8_t {
    kEpoch,
    kInstant,     // A date and time with an offset, which has been applied.
    kWallClock,   // One without an offset. Its digits are read as UTC.
    kDayFirst,    // The same, from a date that can only be day/month/year.
    kMonthFirst,  // The same, from month/day/year.
    kEitherWay,   // The same, from a date such as 03/04/2024. It was read as month/day/year.
  };

  int64_t milliseconds = 0;
  uint32_t nanoseconds = 0;  // Beyond the millisecond.
  Form form = Form::kEpoch;
  uint8_t epoch_digits = 0;  // For kEpoch, how many digits were of a fraction of a second: 0 to 9.
};

// Takes a time from year 1 to 9999. A number counts from 1970, in the unit that `epoch_digits`
// gives or else that its size suggests, unless it is a date written YYYYMMDD. A time that has an
// offset cannot wait to learn the order of its day and month, so it may need `day_first`.
std::optional<ParsedTime> ParseTime(std::string_view text, std::optional<int> epoch_digits,
                                    std::optional<bool> day_first = {});

// The other reading of a kEitherWay time.
int64_t SwapDayAndMonth(int64_t milliseconds);

}  // namespace quern
