#include "base/datetime.h"

#include <fmt/format.h>

#include <chrono>

namespace quern {
namespace {

bool IsDigit(char c) { return c >= '0' && c <= '9'; }

// The number in `count` digits at `at`, or -1.
[[gnu::always_inline]] inline int Digits(std::string_view text, size_t at, size_t count) {
  int number = 0;
  for (const char c : std::string_view(text.data() + at, count)) {
    if (!IsDigit(c)) return -1;
    number = number * 10 + (c - '0');
  }
  return number;
}

int64_t FloorDivide(int64_t a, int64_t b) { return a / b - (a % b < 0 ? 1 : 0); }

}  // namespace

std::optional<int64_t> ParseDate(std::string_view text) {
  if (text.size() != 10 || text[4] != '-' || text[7] != '-') return {};
  const int year = Digits(text, 0, 4);
  const std::chrono::year_month_day date =
      std::chrono::year(year) / Digits(text, 5, 2) / Digits(text, 8, 2);
  if (year < 0 || !date.ok()) return {};
  return std::chrono::sys_days(date).time_since_epoch().count() * kDayMs;
}

std::optional<int64_t> ParseDateTime(std::string_view text) {
  if (text.size() < 19 || text[10] != 'T' || text[13] != ':' || text[16] != ':') return {};
  const std::optional<int64_t> day = ParseDate(text.substr(0, 10));
  const int64_t hour = Digits(text, 11, 2);
  const int64_t minute = Digits(text, 14, 2);
  const int64_t second = Digits(text, 17, 2);
  if (!day || hour < 0 || hour > 23 || minute < 0 || minute > 59 || second < 0 || second > 59) {
    return {};
  }
  int64_t result = *day + ((hour * 60 + minute) * 60 + second) * 1000;
  std::string_view rest = text.substr(19);
  if (rest.ends_with('Z')) rest.remove_suffix(1);
  if (rest.empty()) return result;
  if (rest.size() < 2 || rest[0] != '.') return {};
  int64_t scale = 100;
  for (const char c : rest.substr(1)) {
    if (!IsDigit(c)) return {};
    result += (c - '0') * scale;
    scale /= 10;
  }
  return result;
}

std::string FormatIso(int64_t milliseconds) {
  // A Date reaches years that std::chrono::year cannot hold, but the calendar repeats.
  constexpr int64_t kDaysIn400Years = 146'097;
  const int64_t days = FloorDivide(milliseconds, kDayMs);
  const std::chrono::year_month_day date(
      std::chrono::sys_days(std::chrono::days(days % kDaysIn400Years)));
  const int64_t year = static_cast<int>(date.year()) + days / kDaysIn400Years * 400;
  const auto time = static_cast<unsigned>(milliseconds - days * kDayMs);
  // Exports print a time for each event, and fmt takes several times as long as this.
  std::string text = "0000-00-00T00:00:00.000Z";
  const auto put = [digits = text.data()](size_t at, unsigned below_100) {
    digits[at] = static_cast<char>('0' + below_100 / 10);
    digits[at + 1] = static_cast<char>('0' + below_100 % 10);
  };
  put(5, static_cast<unsigned>(date.month()));
  put(8, static_cast<unsigned>(date.day()));
  put(11, time / kHourMs);
  put(14, time / 60'000 % 60);
  put(17, time / 1000 % 60);
  put(20, time / 10 % 100);
  put(21, time % 100);
  if (year < 0 || year > 9999) return text.replace(0, 4, fmt::format("{:+07}", year));
  put(0, year / 100);
  put(2, year % 100);
  return text;
}

std::string FormatDateTime(int64_t milliseconds) {
  std::string text = FormatIso(milliseconds);
  text.resize(text.rfind('.'));
  return text;
}

std::string FormatDate(int64_t milliseconds) {
  const std::string text = FormatIso(milliseconds);
  return text.substr(0, text.find('T'));
}

int64_t CurrentTime() {
  const auto now = std::chrono::system_clock::now().time_since_epoch();
  return std::chrono::duration_cast<std::chrono::milliseconds>(now).count();
}

}  // namespace quern
