#include "base/datetime.h"

#include <fmt/format.h>

#include <chrono>

namespace quern {
namespace {

bool IsDigit(char c) { return c >= '0' && c <= '9'; }

// The number in `count` digits at `at`, or -1.
int Digits(std::string_view text, size_t at, size_t count) {
  int number = 0;
  for (const char c : text.substr(at, count)) {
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

std::string FormatDate(int64_t milliseconds) {
  // A Date reaches years that std::chrono::year cannot hold, but the calendar repeats.
  constexpr int64_t kDaysIn400Years = 146'097;
  const int64_t days = FloorDivide(milliseconds, kDayMs);
  const std::chrono::year_month_day date(
      std::chrono::sys_days(std::chrono::days(days % kDaysIn400Years)));
  const int64_t year = static_cast<int>(date.year()) + days / kDaysIn400Years * 400;
  return fmt::format(
      fmt::runtime(year >= 0 && year <= 9999 ? "{:04}-{:02}-{:02}" : "{:+07}-{:02}-{:02}"), year,
      static_cast<unsigned>(date.month()), static_cast<unsigned>(date.day()));
}

std::string FormatDateTime(int64_t milliseconds) {
  const int64_t seconds = (milliseconds - FloorDivide(milliseconds, kDayMs) * kDayMs) / 1000;
  return fmt::format("{}T{:02}:{:02}:{:02}", FormatDate(milliseconds), seconds / 3600,
                     seconds / 60 % 60, seconds % 60);
}

std::string FormatIso(int64_t milliseconds) {
  return fmt::format("{}.{:03}Z", FormatDateTime(milliseconds),
                     milliseconds - FloorDivide(milliseconds, 1000) * 1000);
}

int64_t CurrentTime() {
  const auto now = std::chrono::system_clock::now().time_since_epoch();
  return std::chrono::duration_cast<std::chrono::milliseconds>(now).count();
}

}  // namespace quern
