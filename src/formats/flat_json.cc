#include "formats/flat_json.h"

#include <emmintrin.h>

#include <array>
#include <bit>
#include <cstring>

#include "formats/text_reader.h"

namespace quern {
namespace {

constexpr size_t kWindow = 16 << 10;
// A double holds any 15 digits, and dividing them by one of these rounds correctly.
constexpr size_t kMostDigits = 15;
constexpr std::array<double, kMostDigits + 1> kPowers = {
    1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15};

// Lists the quotes, backslashes and control characters of the text, and of up to 63 bytes after it.
[[gnu::target_clones("arch=x86-64-v3", "default")]] void ListMarks(std::string_view text,
                                                                   uint32_t* out) {
  for (uint32_t at = 0; at < text.size(); at += 64) {
    __builtin_prefetch(text.data() + at + 4096);
    uint64_t bits = 0;
#pragma GCC unroll 4
    for (int part = 0; part < 64; part += 16) {
      const __m128i some =
          _mm_loadu_si128(reinterpret_cast<const __m128i*>(text.data() + at + part));
      // Flipping a bit brings the quote next to the control characters.
      const __m128i flipped = some ^ _mm_set1_epi8(0x02);
      const __m128i marked = _mm_cmpeq_epi8(_mm_min_epu8(flipped, _mm_set1_epi8(0x20)), flipped) |
                             _mm_cmpeq_epi8(some, _mm_set1_epi8('\\'));
      bits |= static_cast<uint64_t>(_mm_movemask_epi8(marked)) << part;
    }
    uint32_t* const end = out + std::popcount(bits);
    // Writing a few too many costs less than a branch for each. The empty asm keeps the compiler
    // from gathering them into vectors, which is slower.
    do {
#pragma GCC unroll 14
      for (int i = 0; i < 14; ++i, bits &= bits - 1) {
        *out++ = at + __builtin_ctzll(bits | 1ULL << 63);
        asm volatile("" ::: "memory");
      }
    } while (out < end);
    out = end;
  }
}

bool IsDigit(char c) { return static_cast<uint8_t>(c - '0') < 10; }

// Appends the digits at `at` to `number`, which may overflow, and returns their end.
[[gnu::always_inline]] inline const char* TakeDigits(const char* at, uint64_t& number) {
  uint64_t eight = 0;
  std::memcpy(&eight, at, sizeof eight);
  eight ^= 0x3030'3030'3030'3030;
  if (((eight | (eight + 0x7676'7676'7676'7676)) & 0x8080'8080'8080'8080) == 0) {
    eight = (eight * 10 + (eight >> 8)) & 0x00FF'00FF'00FF'00FF;
    eight = (eight * 100 + (eight >> 16)) & 0x0000'FFFF'0000'FFFF;
    number = number * 100'000'000 + static_cast<uint32_t>(eight * 10'000 + (eight >> 32));
    at += sizeof eight;
  }
  for (; IsDigit(*at); ++at) number = number * 10 + (*at - '0');
  return at;
}

// A number, true, false or null. Returns its end, or null.
[[gnu::always_inline]] inline const char* TakeBare(const char* start, Field& field) {
  const char* first = start + (*start == '-' ? 1 : 0);
  if (!IsDigit(*first)) {
    const std::string_view word(start, *start == 'f' ? 5 : 4);
    if (word != "true" && word != "false" && word != "null") return nullptr;
    using Kind = Field::Kind;
    field.kind = *start == 't' ? Kind::kTrue : *start == 'f' ? Kind::kFalse : Kind::kNull;
    if (!field.nullish()) field.text = word;
    return word.end();
  }
  uint64_t digits = 0;
  const char* end = TakeDigits(first, digits);
  const size_t whole = end - first;
  if (whole > kMostDigits || (*first == '0' && whole > 1)) return nullptr;
  auto number = static_cast<double>(static_cast<int64_t>(digits));
  if (*end == '.') {
    end = TakeDigits(end + 1, digits);
    const size_t decimals = end - first - whole - 1;
    if (decimals == 0 || whole + decimals > kMostDigits) return nullptr;
    number = static_cast<double>(static_cast<int64_t>(digits)) / kPowers[decimals];
  }
  field.kind = Field::Kind::kNumber;
  field.text = {start, end};
  field.number = first == start ? number : -number;
  return end;
}

}  // namespace

void FlatJsonLines::MarkWindow() {
  window_ = rest_.substr(0, rest_.substr(0, kWindow).rfind('\n') + 1);
  marks_.resize(kWindow + 128);
  ListMarks(window_, marks_.data());
  next_mark_ = marks_.data();
  valid_ = IsUtf8(window_);
}

// The window ends in a marked line end, which fails every test below before the marks run out.
const Record* FlatJsonLines::Parse() {
  if (rest_.data() >= window_.end() || window_.empty()) MarkWindow();
  if (window_.empty() || !valid_ || rest_[0] != '{') return nullptr;
  record_.fields.clear();
  record_.properties.clear();
  record_.has_properties = false;
  const char* const text = window_.data();
  const uint32_t* mark = next_mark_;
  const char* at = rest_.data();
  for (std::vector<Field>* fields = &record_.fields;;) {
    const char* const open = text + mark[0];
    if (*open != '"' || (open != at + 1 && (open != at + 2 || at[1] != ' '))) return nullptr;
    const char* const close = text + mark[1];
    if (close[0] != '"' || close[1] != ':') return nullptr;
    const std::string_view name(open + 1, close);
    mark += 2;
    at = close + (close[2] == ' ' ? 3 : 2);
    if (*at == '"') {
      const char* const end = text + mark[1];
      if (*end != '"') return nullptr;
      Field& field = fields->emplace_back();
      field.name = name;
      field.kind = Field::Kind::kString;
      field.text = {at + 1, end};
      mark += 2;
      at = end + 1;
    } else if (*at == '{') {
      if (record_.has_properties || (name != "properties" && name != "$properties")) return nullptr;
      record_.has_properties = true;
      fields = &record_.properties;
      continue;
    } else {
      Field& field = fields->emplace_back();
      field.name = name;
      at = TakeBare(at, field);
      if (at == nullptr) return nullptr;
    }
    if (*at == ',') [[likely]]
      continue;
    if (*at == '}' && fields == &record_.properties) {
      fields = &record_.fields;
      if (*++at == ',') continue;
    }
    if (*at++ != '}') return nullptr;
    break;
  }
  const size_t line_end = *at == '\r' ? 2 : 1;
  if (at[line_end - 1] != '\n') return nullptr;
  record_.source = {rest_.data(), at};
  rest_ = {at + line_end, rest_.end()};
  next_mark_ = mark + line_end;
  return &record_;
}

std::string_view FlatJsonLines::Skip() {
  const std::string_view line = rest_.substr(0, std::min(rest_.find('\n'), rest_.size() - 1) + 1);
  rest_.remove_prefix(line.size());
  if (rest_.data() >= window_.end() || window_.empty()) return line;
  while (window_.data() + *next_mark_ < rest_.data()) ++next_mark_;
  return line;
}

}  // namespace quern
