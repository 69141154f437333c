#include "formats/time_text.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <span>

#include "base/datetime.h"
#include "formats/text_reader.h"

namespace quern {
namespace {

namespace chrono = std::chrono;
using Form = ParsedTime::Form;

constexpr int64_t kEarliest = -62'135'596'800'000;
constexpr int64_t kLatest = 253'402'300'799'999;
constexpr std::array<int64_t, 10> kPowers = {
    1, 10, 100, 1000, 10'000, 100'000, 1'000'000, 10'000'000, 100'000'000, 1'000'000'000};
constexpr std::array<std::string_view, 12> kMonths = {
    "january", "february", "march",     "april",   "may",      "june",
    "july",    "august",   "september", "october", "november", "december"};
constexpr std::array<std::string_view, 7> kWeekdays = {
    "monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"};

class Scanner {
 public:
  struct Number {
    int64_t value = 0;
    size_t digits = 0;
  };

  explicit Scanner(std::string_view text) : rest_(text) {}

  bool done() const { return rest_.empty(); }
  std::string_view rest() const { return rest_; }

  // Returns the character taken, or 0.
  char Take(std::string_view any) {
    for (const char c : any) {
      if (!rest_.starts_with(c)) continue;
      rest_.remove_prefix(1);
      return c;
    }
    return 0;
  }
  void Skip(std::string_view any) {
    while (Take(any) != 0) continue;
  }
  bool TakeWord(std::string_view word) {
    if (!absl::StartsWithIgnoreCase(rest_, word)) return false;
    rest_.remove_prefix(word.size());
    return true;
  }
  bool TakeAnyWord(std::initializer_list<std::string_view> words) {
    return std::ranges::any_of(words, [this](std::string_view word) { return TakeWord(word); });
  }
  // The number, from 1, of a name in full or cut to three or four letters. Otherwise 0.
  int TakeName(std::span<const std::string_view> names) {
    if (done() || !absl::ascii_isalpha(rest_[0])) return 0;
    for (size_t i = 0; i < names.size(); ++i) {
      if (TakeAnyWord({names[i], names[i].substr(0, 4), names[i].substr(0, 3)}))
        return static_cast<int>(i) + 1;
    }
    return 0;
  }
  Number TakeNumber(size_t most_digits) {
    Number number;
    const size_t limit = std::min(most_digits, rest_.size());
    for (; number.digits < limit && absl::ascii_isdigit(rest_[number.digits]); ++number.digits) {
      number.value = number.value * 10 + (rest_[number.digits] - '0');
    }
    rest_.remove_prefix(number.digits);
    return number;
  }
  // Billionths, if a decimal mark comes next.
  int64_t TakeFraction() {
    if (Take(".,") == 0) return 0;
    const Number fraction = TakeNumber(9);
    Skip("0123456789");
    return fraction.value * kPowers[9 - fraction.digits];
  }

 private:
  std::string_view rest_;
};

std::optional<int64_t> DayStart(int64_t year, int64_t month, int64_t day) {
  if (month > 12 || day > 31) return {};
  const chrono::year_month_day date =
      chrono::year(static_cast<int>(year)) / static_cast<int>(month) / static_cast<int>(day);
  if (!date.ok()) return {};
  return chrono::sys_days(date).time_since_epoch().count() * kDayMs;
}

ParsedTime FromNanoseconds(__int128 nanoseconds, Form form) {
  const auto beyond = static_cast<int64_t>((nanoseconds % 1'000'000 + 1'000'000) % 1'000'000);
  return {static_cast<int64_t>((nanoseconds - beyond) / 1'000'000), static_cast<uint32_t>(beyond),
          form};
}

std::optional<ParsedTime> ParseEpoch(Scanner in, std::optional<int> epoch_digits) {
  const bool negative = in.Take("-") != 0;
  const Scanner::Number head = in.TakeNumber(18);
  const Scanner::Number last = in.TakeNumber(1);
  const uint64_t whole = static_cast<uint64_t>(head.value) * kPowers[last.digits] + last.value;
  const int64_t fraction = in.TakeFraction();
  if (head.digits == 0 || !in.done()) return {};
  if (head.digits == 8 && !negative && fraction == 0 && !epoch_digits) {
    const auto day = DayStart(head.value / 10'000, head.value / 100 % 100, head.value % 100);
    if (day && head.value / 1'000'000 >= 19 && head.value / 1'000'000 <= 20) {
      return ParsedTime{*day, 0, Form::kWallClock};
    }
  }
  const auto size = static_cast<double>(whole);
  const int digits = epoch_digits.value_or(size < 1e11 ? 0 : size < 1e14 ? 3 : size < 1e17 ? 6 : 9);
  if (size / static_cast<double>(kPowers[digits]) > 1e12) return {};
  ParsedTime time;
  if (digits <= 3 && fraction == 0 && !negative) {
    time.milliseconds = head.value * kPowers[3 - digits];
  } else {
    const __int128 all = __int128{whole} * kPowers[9 - digits] + fraction / kPowers[digits];
    time = FromNanoseconds(negative ? -all : all, Form::kEpoch);
  }
  time.epoch_digits = digits;
  return time;
}

std::optional<ParsedTime> ParseDay(Scanner& in) {
  constexpr std::string_view kMarks = "-/., ";
  if (in.TakeName(kWeekdays) != 0) in.Skip(kMarks);
  std::array<Scanner::Number, 3> parts;
  int named = -1;  // Which part is the name of a month.
  char mark = 0;
  for (int i = 0; i < 3; ++i) {
    if (i > 0) mark = in.Take(kMarks);
    if (i > 0) in.Skip(kMarks);
    if (const int month = in.TakeName(kMonths); month != 0) {
      named = i;
      parts[i] = {month, 2};
    } else {
      parts[i] = in.TakeNumber(i == 0 || (i == 2 && parts[0].digits < 4) ? 4 : 2);
      if (!in.done() && static_cast<uint8_t>(in.rest()[0]) > 'T')
        in.TakeAnyWord({"st", "nd", "rd", "th", "年", "月", "日"});
    }
    if (parts[i].digits == 0) return {};
  }
  const auto [first, second, third] = parts;
  const auto result = [](std::optional<int64_t> day, Form form) {
    return day ? std::optional(ParsedTime{*day, 0, form}) : std::nullopt;
  };
  if (named == 2) return {};
  if (first.digits == 4) {
    return result(DayStart(first.value, second.value, third.value), Form::kWallClock);
  }
  if (third.digits != 4 && third.digits != 2) return {};
  // Two-digit years turn over as in POSIX.
  const int64_t year = third.value + (third.digits == 4 ? 0 : third.value < 69 ? 2000 : 1900);
  const std::optional<int64_t> month_first = DayStart(year, first.value, second.value);
  const std::optional<int64_t> day_first = DayStart(year, second.value, first.value);
  if (named == 0 || month_first == day_first) return result(month_first, Form::kWallClock);
  if (named == 1) return result(day_first, Form::kWallClock);
  if (!month_first || mark == '.') return result(day_first, Form::kDayFirst);
  return result(month_first, day_first ? Form::kEitherWay : Form::kMonthFirst);
}

bool AddTimeOfDay(Scanner& in, ParsedTime& time) {
  Scanner::Number hour = in.TakeNumber(2);
  in.Take(":");
  const Scanner::Number minute = in.TakeNumber(2);
  in.Take(":");
  const Scanner::Number second = in.TakeNumber(2);
  const int64_t fraction = in.TakeFraction();
  in.Skip(" ");
  in.TakeWord("\u202F");
  const bool pm = !in.done() && in.TakeAnyWord({"pm", "p.m."});
  const bool twelve_hours = pm || (!in.done() && in.TakeAnyWord({"am", "a.m."}));
  if (twelve_hours) {
    if (hour.digits == 0 || hour.value > 12) return false;
    hour.value = hour.value % 12 + (pm ? 12 : 0);
  }
  time.milliseconds +=
      ((hour.value * 60 + minute.value) * 60 + second.value) * 1000 + fraction / 1'000'000;
  time.nanoseconds = fraction % 1'000'000;
  return (minute.digits == 2 || (twelve_hours && minute.digits == 0)) && hour.value < 24 &&
         minute.value < 60 && second.value <= 60;
}

bool ApplyOffset(Scanner& in, std::optional<bool> day_first, ParsedTime& time) {
  in.Skip(" ");
  if (in.done()) return true;
  if (time.form == Form::kEitherWay) {
    if (!day_first) return false;
    if (*day_first) time.milliseconds = SwapDayAndMonth(time.milliseconds);
  }
  time.form = Form::kInstant;
  if (in.TakeWord("z") || in.TakeWord("utc") || in.TakeWord("gmt")) in.Skip(" ");
  if (in.done()) return true;
  const char sign = in.Take("+-");
  const Scanner::Number hours = in.TakeNumber(2);
  in.Take(":");
  const Scanner::Number minutes = in.TakeNumber(2);
  time.milliseconds -= (sign == '-' ? -1 : 1) * (hours.value * 60 + minutes.value) * 60'000;
  // JavaScript adds the zone's name in brackets.
  const bool ends = in.done() || (in.rest().starts_with(" (") && in.rest().ends_with(')'));
  return sign != 0 && hours.digits > 0 && hours.value < 24 && minutes.value < 60 && ends;
}

std::optional<ParsedTime> ParseCalendar(Scanner in, std::optional<bool> day_first) {
  std::optional<ParsedTime> time = ParseDay(in);
  if (!time || in.done()) return time;
  in.Skip("Tt ,:");
  in.TakeWord("at ");
  return AddTimeOfDay(in, *time) && ApplyOffset(in, day_first, *time) ? time : std::nullopt;
}

}  // namespace

std::optional<ParsedTime> ParseTime(std::string_view text, std::optional<int> epoch_digits,
                                    std::optional<bool> day_first) {
  const Scanner in(Trim(text));
  std::optional<ParsedTime> time = ParseEpoch(in, epoch_digits);
  if (!time) time = ParseCalendar(in, day_first);
  return time && time->milliseconds >= kEarliest && time->milliseconds <= kLatest ? time
                                                                                  : std::nullopt;
}

int64_t SwapDayAndMonth(int64_t milliseconds) {
  const auto day =
      chrono::floor<chrono::days>(chrono::sys_time(chrono::milliseconds(milliseconds)));
  const chrono::year_month_day date(day);
  const std::optional<int64_t> swapped =
      DayStart(static_cast<int>(date.year()), static_cast<unsigned>(date.day()),
               static_cast<unsigned>(date.month()));
  return milliseconds - day.time_since_epoch().count() * kDayMs + swapped.value();
}

}  // namespace quern
