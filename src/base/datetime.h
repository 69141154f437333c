// The datetime text that scripts see. Digits are always read and written as UTC.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace quern {

constexpr int64_t kHourMs = 3'600'000;
constexpr int64_t kDayMs = 24 * kHourMs;

// Milliseconds at the start of a real date written exactly as YYYY-MM-DD.
std::optional<int64_t> ParseDate(std::string_view text);

// Milliseconds of YYYY-MM-DDTHH:MM:SS with an optional fraction and Z: the strings that reach a
// script as a Date.
std::optional<int64_t> ParseDateTime(std::string_view text);

// What toISOString gives.
std::string FormatIso(int64_t milliseconds);

// YYYY-MM-DDTHH:MM:SS, the form that a Date takes in a group key or under a cast.
std::string FormatDateTime(int64_t milliseconds);

// YYYY-MM-DD.
std::string FormatDate(int64_t milliseconds);

// UTC milliseconds.
int64_t CurrentTime();

}  // namespace quern
