#include "formats/json_scan.h"

#include <emmintrin.h>

#include <array>
#include <bit>
#include <cstdint>

namespace quern {
namespace {

constexpr size_t kNone = std::string_view::npos;

// A bit for each of 64 bytes that is a quote, a backslash or one of two brackets.
uint64_t MarkSpecial(const char* bytes, char open, char close) {
  uint64_t marks = 0;
  for (int at = 0; at < 64; at += 16) {
    const __m128i some = _mm_loadu_si128(reinterpret_cast<const __m128i*>(bytes + at));
    const auto is = [&](char wanted) { return _mm_cmpeq_epi8(some, _mm_set1_epi8(wanted)); };
    marks |= static_cast<uint64_t>(_mm_movemask_epi8(is('"') | is('\\') | is(open) | is(close)))
             << at;
  }
  return marks;
}

}  // namespace

size_t JsonValueEnd(std::string_view text, size_t at) {
  const char open = text[at];
  if (open != '{' && open != '[' && open != '"') return text.find_first_of(" \t\r\n,]", at + 1);
  const char close = open == '{' ? '}' : ']';
  bool quoted = false;
  size_t escaped = kNone;
  for (size_t depth = 0; at < text.size(); at += 64) {
    std::array<char, 64> last{};
    const bool whole = text.size() - at >= last.size();
    if (!whole) text.copy(last.data(), last.size(), at);
    for (uint64_t marks = MarkSpecial(whole ? &text[at] : last.data(), open, close); marks != 0;
         marks &= marks - 1) {
      const size_t place = at + std::countr_zero(marks);
      const char mark = text[place];
      if (place == escaped) continue;
      if (mark == '"') {
        quoted = !quoted;
      } else if (mark == '\\') {
        if (quoted) escaped = place + 1;
      } else if (!quoted) {
        depth += mark == open ? 1 : -1;
      }
      if (depth == 0 && !quoted) return place + 1;
    }
  }
  return kNone;
}

}  // namespace quern
