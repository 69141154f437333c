#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <string_view>

namespace quern {

// A line as it is held for sorting: this header, the line's rank (KeyFields::AppendRank), and the
// line with its newline. Lines are in order of rank and key, then of the rest. So the order is
// total, and does not depend on which task made a line.
struct [[gnu::packed, gnu::may_alias]] LineRecord {
  uint32_t size;       // Of all after the header.
  uint32_t head_size;  // Of the rank and the key.
  uint32_t rank_size;
  uint32_t copies;

  // A word is read in one load, so this many bytes must be readable after a record.
  static constexpr size_t kPadding = 8;
  // The bytes of text in a word.
  static constexpr size_t kWordBytes = 7;

  static const LineRecord& At(const char* place) {
    return *reinterpret_cast<const LineRecord*>(place);
  }

  std::string_view bytes() const {
    return {reinterpret_cast<const char*>(this), sizeof *this + size};
  }
  std::string_view head() const { return {text(), head_size}; }
  std::string_view rest() const { return {text() + head_size, size - head_size - 1}; }
  std::string_view line() const { return {text() + rank_size, size - rank_size}; }

  bool operator<(const LineRecord& other) const {
    const int order = head().compare(other.head());
    return order != 0 ? order < 0 : rest() < other.rest();
  }

  // A number that orders as the start of `part` does: its first bytes, then how many it has.
  static uint64_t Word(std::string_view part) {
    uint64_t word = 0;
    std::memcpy(&word, part.data(), sizeof word);
    const size_t kept = std::min(part.size(), kWordBytes);
    return (__builtin_bswap64(word) & ~(~uint64_t{0} >> (8 * kept))) |
           std::min(part.size(), kWordBytes + 1);
  }
  static bool HasMore(uint64_t word) { return (word & 0xFF) > kWordBytes; }

 private:
  const char* text() const { return reinterpret_cast<const char*>(this + 1); }
};

}  // namespace quern
