#include "base/text.h"

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cmath>
#include <cstdint>
#include <cstdlib>

namespace quern {

int CompareUtf16(std::string_view a, std::string_view b) {
  const auto [in_a, in_b] = std::ranges::mismatch(a, b);
  if (in_a == a.end() || in_b == b.end()) return (in_a != a.end()) - (in_b != b.end());
  const auto x = static_cast<uint8_t>(*in_a);
  const auto y = static_cast<uint8_t>(*in_b);
  // Bytes order like code units, except between the lead bytes of U+D000 and above.
  if (x < 0xED || y < 0xED) return x - y;
  const size_t common = in_a - a.begin();
  return ToUtf16(a.substr(common)).compare(ToUtf16(b.substr(common)));
}

std::u16string ToUtf16(std::string_view text) {
  std::u16string units;
  for (size_t at = 0; at < text.size();) {
    const auto lead = static_cast<uint8_t>(text[at++]);
    const int length = std::countl_one(lead);
    char32_t point = lead & (0x7F >> length);
    for (int i = 1; i < length && at < text.size(); ++i) point = point << 6 | (text[at++] & 0x3F);
    if (point >= 0x10000) {
      units += static_cast<char16_t>(0xD7C0 + (point >> 10));
      point = 0xDC00 | (point & 0x3FF);
    }
    units += static_cast<char16_t>(point);
  }
  return units;
}

size_t SizeOfLines(std::string_view lines, size_t count) {
  size_t size = 0;
  for (; count > 0; --count) size = lines.find('\n', size) + 1;
  return size;
}

void AppendNumber(double number, std::string& out) {
  if (!std::isfinite(number)) {
    out += std::isnan(number) ? "NaN" : (number > 0 ? "Infinity" : "-Infinity");
    return;
  }
  std::array<char, 32> digits;
  if (std::abs(number) < 0x1p53 && number == std::trunc(number)) {
    out.append(digits.data(),
               std::to_chars(digits.begin(), digits.end(), static_cast<int64_t>(number)).ptr);
    return;
  }
  // Up to 15 digits always round-trip, so an amount in hundredths needs no search for the shortest.
  if (const double cents = std::round(std::abs(number) * 100);
      cents < 1e15 && cents / 100 == std::abs(number)) {
    const auto whole = static_cast<int64_t>(cents);
    if (number < 0) out += '-';
    out.append(digits.data(), std::to_chars(digits.begin(), digits.end(), whole / 100).ptr) += '.';
    out += static_cast<char>('0' + (whole / 10 % 10));
    if (whole % 10 != 0) out += static_cast<char>('0' + (whole % 10));
    return;
  }
  // The shortest digits that round-trip, laid out as ECMAScript's Number::toString says.
  if (number < 0) out += '-';
  char* const end =
      std::to_chars(digits.begin(), digits.end(), std::abs(number), std::chars_format::scientific)
          .ptr;
  *end = '\0';
  char* const mark = std::find(digits.data(), end, 'e');
  const auto exponent = static_cast<int>(std::strtol(mark + 1, nullptr, 10));
  if (exponent < -6 || exponent >= 21) {
    out.append(digits.data(), mark + 2).append(std::to_string(std::abs(exponent)));
    return;
  }
  const std::string_view bare(digits.data(), std::remove(digits.data(), mark, '.'));
  if (exponent < 0) {
    out.append("0.").append(-exponent - 1, '0').append(bare);
  } else if (const size_t whole = exponent + 1; whole >= bare.size()) {
    out.append(bare).append(whole - bare.size(), '0');
  } else {
    out.append(bare.substr(0, whole)).append(".").append(bare.substr(whole));
  }
}

std::optional<size_t> ParseIndex(std::string_view text) {
  size_t index = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), index);
  if (error != std::errc() || end != text.end() || (text.size() > 1 && text[0] == '0')) return {};
  return index;
}

bool IsInherited(std::string_view name) {
  static constexpr auto kNames = std::to_array<std::string_view>(
      {"constructor", "hasOwnProperty", "isPrototypeOf", "propertyIsEnumerable", "toLocaleString",
       "toString", "valueOf", "__proto__", "__defineGetter__", "__defineSetter__",
       "__lookupGetter__", "__lookupSetter__"});
  return std::ranges::find(kNames, name) != kNames.end();
}

}  // namespace quern
