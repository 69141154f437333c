#include "plan/casts.h"

#include <charconv>
#include <cmath>
#include <optional>
#include <string>
#include <string_view>

#include "base/datetime.h"
#include "base/json.h"
#include "base/text.h"

namespace quern {
namespace {

using Kind = Value::Kind;

std::optional<double> ParseDecimal(std::string_view text) {
  constexpr std::string_view kSpaces = " \t\r\n";
  const size_t first = text.find_first_not_of(kSpaces);
  if (first == std::string_view::npos) return {};
  text = text.substr(first, text.find_last_not_of(kSpaces) + 1 - first);
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  double number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  // from_chars also reads "inf" and "nan", which are not decimals.
  if (error != std::errc() || end != text.end() || !std::isfinite(number)) return {};
  return number;
}

}  // namespace

Value CastToString(const Value& value) {
  switch (value.kind()) {
    case Kind::kUndefined:
    case Kind::kNull:
    case Kind::kString:
      return value;
    case Kind::kNumber: {
      std::string text;
      AppendNumber(value.number(), text);
      return Value::String(text);
    }
    case Kind::kDate:
      if (std::isnan(value.number())) return {};
      return Value::String(FormatDateTime(static_cast<int64_t>(value.number())));
    default:
      return Value::String(ToJson(value));
  }
}

Value CastToNumber(const Value& value) {
  switch (value.kind()) {
    case Kind::kNumber:
      return value;
    case Kind::kBool:
      return Value::Number(value.boolean() ? 1 : 0);
    case Kind::kDate:
      return std::isnan(value.number()) ? Value() : Value::Number(value.number() / 1000);
    case Kind::kString:
      if (const auto number = ParseDecimal(value.text())) return Value::Number(*number);
      if (const auto time = ParseDateTime(value.text())) {
        return Value::Number(static_cast<double>(*time) / 1000);
      }
      return {};
    default:
      return {};
  }
}

bool CastToBoolean(const Value& value) {
  switch (value.kind()) {
    case Kind::kUndefined:
    case Kind::kNull:
      return false;
    case Kind::kBool:
      return value.boolean();
    case Kind::kNumber:
      return value.number() != 0 && !std::isnan(value.number());
    case Kind::kString:
      return !value.text().empty() && value.text() != "false";
    default:
      return true;
  }
}

}  // namespace quern
