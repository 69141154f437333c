#pragma once

#include <array>
#include <cstddef>
#include <string>

#include "formats/record.h"

namespace quern {

enum class DecimalMark : uint8_t {
  kPoint,   // 1.200 is 1.2, and 1,200 is 1200.
  kComma,   // The reverse.
  kEither,  // Both are 1.2.
};

// The mark that `text` has, if it is a number with only one reading, such as 2,5. Else kEither.
DecimalMark MarkOf(std::string_view text);

// The currency sign in an amount such as -$4.50 or 4,50 €, or else nothing.
std::string_view CurrencyOf(std::string_view text);
std::string WithoutCurrency(std::string_view text, std::string_view currency);

// Makes a number of a string that is an amount in this currency.
void TypeAmount(DecimalMark mark, std::string_view currency, Field& cell);

// Reads the commonest numbers quickly: up to 15 digits, with a sign and a fraction. Where this
// returns true, it agrees with TypeCell.
inline bool ParseShortNumber(std::string_view text, DecimalMark mark, double& number) {
  static constexpr std::array<double, 16> kPowers = {1e0, 1e1, 1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                                     1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15};
  if (text.empty() || text.size() > 15) return false;
  const bool negative = text[0] == '-';
  const char* at = text.data() + (negative ? 1 : 0);
  int64_t digits = 0;
  const auto read_digits = [&] {
    const char* const start = at;
    for (; at != text.end() && static_cast<uint8_t>(*at - '0') <= 9; ++at) {
      digits = digits * 10 + (*at - '0');
    }
    return at - start;
  };
  const ptrdiff_t whole = read_digits();
  if (whole == 0 || (at[-whole] == '0' && whole > 1)) return false;
  number = static_cast<double>(digits);
  if (at != text.end()) {
    if (*at++ != (mark == DecimalMark::kComma ? ',' : '.')) return false;
    const ptrdiff_t fraction = read_digits();
    if (fraction == 0 || at != text.end()) return false;
    number =
        static_cast<double>(digits) / kPowers[fraction];  // Both are exact, so this rounds well.
  }
  if (negative) number = -number;
  return true;
}

// What TypeCell does when no quick test settles it.
void TypeRareCell(DecimalMark mark, Field& cell);

// Sets the kind and the number of a cell from its text. A code that a number would not give back,
// such as 00123, +4420 or one of 16 digits, stays a string.
inline void TypeCell(DecimalMark mark, Field& cell) {
  const std::string_view text = cell.text;
  cell.number = 0;
  const auto first = static_cast<char>(text.empty() ? 0 : text[0] | 0x20);
  if (first >= 'a' && first <= 'z' && first != 't' && first != 'f') {
    cell.kind = Field::Kind::kString;
  } else if (text.empty()) {
    cell.kind = Field::Kind::kMissing;
  } else if (ParseShortNumber(text, mark, cell.number)) {
    cell.kind = Field::Kind::kNumber;
  } else {
    TypeRareCell(mark, cell);
  }
}

}  // namespace quern
