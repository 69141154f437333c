// Most names and values are a few bytes long, and a call to memcmp costs more than they do.
#pragma once

#include <cstdint>
#include <cstring>
#include <string_view>
#include <utility>

namespace quern {

constexpr size_t kLongestShortText = 16;

// Two words that, together with its size, tell a short text from any other.
inline std::pair<uint64_t, uint64_t> ShortTextWords(std::string_view text) {
  const auto ends = [&]<typename Word>(Word first, Word last) -> std::pair<uint64_t, uint64_t> {
    std::memcpy(&first, text.data(), sizeof first);
    std::memcpy(&last, text.end() - sizeof last, sizeof last);
    return {first, last};
  };
  if (text.size() >= 8) return ends(uint64_t{}, uint64_t{});
  if (text.size() >= 4) return ends(uint32_t{}, uint32_t{});
  if (text.size() >= 2) return ends(uint16_t{}, uint16_t{});
  return {text.empty() ? 0 : static_cast<uint8_t>(text[0]), 0};
}

inline bool SameText(std::string_view a, std::string_view b) {
  return a.size() == b.size() &&
         (a.size() <= kLongestShortText ? ShortTextWords(a) == ShortTextWords(b) : a == b);
}

}  // namespace quern
