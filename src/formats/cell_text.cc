#include "formats/cell_text.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/strip.h>

#include <algorithm>
#include <charconv>
#include <optional>
#include <string>

#include "formats/text_reader.h"

namespace quern {
namespace {

// A double holds any 15 digits.
constexpr size_t kMostWholeDigits = 15;
constexpr size_t kLongestAmount = 40;
constexpr std::array<std::string_view, 5> kCurrencies = {"$", "€", "£", "¥", "₹"};

size_t CountDigits(std::string_view text) {
  return std::ranges::find_if_not(text, absl::ascii_isdigit) - text.begin();
}

std::optional<double> ParsePlain(std::string_view text) {
  const std::string_view body = text.substr(text.starts_with('-') ? 1 : 0);
  const size_t whole = CountDigits(body);
  if (whole > kMostWholeDigits || (whole > 1 && body[0] == '0')) return {};
  // 12E3 is more often a product code than 12000.
  const std::string_view rest = body.substr(whole);
  const bool exponent = rest.size() > 2 && (rest[1] == '+' || rest[1] == '-');
  if (!rest.empty() && (rest.size() < 2 || (rest[0] != '.' && !exponent))) return {};
  double number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  return error == std::errc() && end == text.end() ? std::optional(number) : std::nullopt;
}

// 1,234.5 and 1.234,5 and 2,5, given which mark is the decimal one.
std::optional<double> ParseGrouped(std::string_view text, char group, char decimal) {
  std::string plain(text.substr(0, text.starts_with('-') ? 1 : 0));
  text.remove_prefix(plain.size());
  size_t digits = CountDigits(text);
  const bool may_group = digits > 0 && digits <= 3 && text[0] != '0';
  plain += text.substr(0, digits);
  for (text.remove_prefix(digits); may_group && text.starts_with(group); text.remove_prefix(4)) {
    if (CountDigits(text.substr(1)) != 3) return {};
    plain += text.substr(1, 3);
  }
  if (!text.empty() && text[0] != decimal) return {};
  if (!text.empty()) plain.append(".").append(text.substr(1));
  return ParsePlain(plain);
}

// Whether its first digits are followed by something that no number has there. Dates and ids are
// common, and this turns them down cheaply.
bool IsDateLike(std::string_view text) {
  const size_t digits = CountDigits(text);
  if (digits == 0 || digits == text.size()) return false;
  const char next = text[digits];
  return absl::ascii_isascii(next) && next != '.' && next != ',' && next != 'e' && next != 'E';
}

// East Asian keyboards type digits and signs as U+FF01 and up, in the order of ASCII.
constexpr std::string_view kFullWidthLead = "\xEF\xBC";

std::string WithoutFullWidth(std::string_view text) {
  std::string narrow;
  for (; !text.empty(); text.remove_prefix(1)) {
    const bool wide = text.size() > 2 && absl::ConsumePrefix(&text, kFullWidthLead);
    narrow += wide ? static_cast<char>((text[0] & 0x3F) + ' ') : text[0];
  }
  return narrow;
}

std::optional<double> ParseNumber(std::string_view text, DecimalMark mark) {
  constexpr std::string_view kMinus = "\u2212";
  if (text.size() > 2 && text.starts_with(kFullWidthLead))
    return ParseNumber(WithoutFullWidth(text), mark);
  if (!absl::ascii_isdigit(text[0]) && text[0] != '-' && text[0] != '.' &&
      !text.starts_with(kMinus)) {
    return {};
  }
  if (IsDateLike(text)) return {};
  const std::optional<double> plain = ParsePlain(text);
  if (plain && (mark != DecimalMark::kComma || text.find('.') == std::string_view::npos))
    return plain;
  // Spreadsheets in some countries group digits with no-break spaces.
  const char* group = mark == DecimalMark::kPoint ? "," : ".";
  std::string ascii;
  if (!std::ranges::all_of(text, absl::ascii_isascii)) {
    text = ascii = absl::StrReplaceAll(text, {{kMinus, "-"}, {"\u00A0", group}, {"\u202F", group}});
  }
  const std::optional<double> with_comma =
      mark == DecimalMark::kPoint ? std::nullopt : ParseGrouped(text, '.', ',');
  return with_comma ? with_comma : ParseGrouped(text, ',', '.');
}

// Accounts write -3.75 as (3.75) or 3.75-. With no fraction, those could be other things.
std::optional<double> ParseDebit(std::string_view text, DecimalMark mark) {
  const bool brackets = text.starts_with('(') && text.ends_with(')');
  if (!brackets && !text.ends_with('-')) return {};
  text = text.substr(brackets ? 1 : 0, text.size() - (brackets ? 2 : 1));
  if (CountDigits(text) == 0 || text.find_first_of(".,") == std::string_view::npos) return {};
  const std::optional<double> number = ParseNumber(text, mark);
  return number ? std::optional(-*number) : number;
}

// The sign that is before or after the digits marks it as money, so (5) too is negative.
std::optional<double> ParseAmount(std::string_view text, std::string_view sign, DecimalMark mark) {
  const size_t at = text.find(sign);
  if (text.size() > kLongestAmount || at == std::string_view::npos) return {};
  const auto has_digits = [](std::string_view part) {
    return std::ranges::any_of(part, absl::ascii_isdigit);
  };
  if (has_digits(text.substr(0, at)) == has_digits(text.substr(at))) return {};
  std::string bare = WithoutCurrency(text, sign);
  if (bare.starts_with('(') && bare.ends_with(')')) bare = "-" + bare.substr(1, bare.size() - 2);
  const std::optional<double> number = ParseNumber(bare, mark);
  return number ? number : ParseDebit(bare, mark);
}

}  // namespace

std::string_view CurrencyOf(std::string_view text) {
  for (const std::string_view sign : kCurrencies) {
    if (ParseAmount(text, sign, DecimalMark::kEither)) return sign;
  }
  return {};
}

std::string WithoutCurrency(std::string_view text, std::string_view currency) {
  const size_t at = text.find(currency);
  const std::string_view before = Trim(absl::StripSuffix(text.substr(0, at), "\u00A0"));
  const std::string_view after = text.substr(at + currency.size());
  return std::string(before).append(Trim(absl::StripPrefix(after, "\u00A0")));
}

void TypeAmount(DecimalMark mark, std::string_view currency, Field& cell) {
  if (const std::optional<double> amount = ParseAmount(cell.text, currency, mark)) {
    cell = {cell.name, Field::Kind::kNumber, Trim(cell.text), *amount};
  }
}

DecimalMark MarkOf(std::string_view text) {
  if (text.find_first_of(".,") == std::string_view::npos) return DecimalMark::kEither;
  const bool point = ParseGrouped(text, ',', '.').has_value();
  const bool comma = ParseGrouped(text, '.', ',').has_value();
  return point == comma ? DecimalMark::kEither : point ? DecimalMark::kPoint : DecimalMark::kComma;
}

void TypeRareCell(DecimalMark mark, Field& cell) {
  cell.number = 0;
  const std::string_view text = Trim(cell.text);
  cell.kind = Field::Kind::kString;
  if (text.empty()) return;
  if (const std::optional<double> number = ParseNumber(text, mark)) {
    cell = {cell.name, Field::Kind::kNumber, text, *number};
  } else if (const std::optional<double> debit = ParseDebit(text, mark)) {
    cell = {cell.name, Field::Kind::kNumber, text, *debit};
  } else if (text.size() == 4 && absl::EqualsIgnoreCase(text, "true")) {
    cell.kind = Field::Kind::kTrue;
  } else if (text.size() == 5 && absl::EqualsIgnoreCase(text, "false")) {
    cell.kind = Field::Kind::kFalse;
  }
}

}  // namespace quern
