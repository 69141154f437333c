#include "optimize/literals.h"

#include <charconv>

#include "base/error.h"
#include "base/json.h"

namespace quern::optimize {

std::optional<double> NumberLiteral(std::string_view text) {
  std::string digits(text);
  std::erase(digits, '_');
  if (digits.size() > 1 && digits[0] == '0' && digits[1] != '.') return std::nullopt;
  double number = 0;
  const char* end = digits.data() + digits.size();
  const auto [stop, error] = std::from_chars(digits.data(), end, number);
  return error == std::errc() && stop == end ? std::optional(number) : std::nullopt;
}

std::optional<std::string> StringLiteral(std::string_view text) {
  const std::string_view inner = text.substr(1, text.size() - 2);
  if (inner.find_first_of("\\\r") == std::string_view::npos) return std::string(inner);

  // The common escapes are JSON's, except for those of quotes.
  std::string json = "\"";
  for (size_t i = 0; i < inner.size(); ++i) {
    if (inner[i] == '\\') {
      ++i;
      if (inner[i] != '\'' && inner[i] != '`') json += '\\';
    } else if (inner[i] == '"') {
      json += '\\';
    }
    json += inner[i];
  }
  try {
    return ParseJson(json + '"').text();
  } catch (const Error&) {
    return std::nullopt;
  }
}

}  // namespace quern::optimize
