// Sizes, durations and counts as people write them.
#pragma once

#include <chrono>
#include <cstdint>
#include <string>
#include <string_view>

namespace quern {

// Bytes, from text such as 512M, 1.5GB or 4096. Units are powers of 1024. Throws kUsage.
uint64_t ParseSize(std::string_view text);

// From text such as 250ms, 30m or 7d. A bare number is seconds. Throws kUsage.
std::chrono::milliseconds ParseDuration(std::string_view text);

// Such as "1.5 GiB".
std::string FormatSize(uint64_t bytes);

// Such as "250 ms" or "2 min".
std::string FormatDuration(std::chrono::milliseconds duration);

// Such as "1,234,567".
std::string FormatCount(uint64_t count);

// Such as "1 row" or "1,234 rows".
std::string Counted(uint64_t count, std::string_view noun);

}  // namespace quern
