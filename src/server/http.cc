#include "server/http.h"

#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>
#include <fmt/format.h>

#include "base/json.h"
#include "base/units.h"

namespace quern {
namespace {

std::string FieldText(const Value& value) {
  return value.is(Value::Kind::kString) ? value.text() : ToJson(value);
}

}  // namespace

void ReadFields(HttpRequest& request) {
  const std::string body = request.read_body();
  // Clients do not always name the type truly, and no form starts with a brace.
  if (!absl::StripLeadingAsciiWhitespace(body).starts_with('{')) {
    return ParseForm(body, request.fields);
  }
  const Value object = ParseJson(body);
  for (const auto& [name, value] : object.fields()) {
    if (value.nullish()) continue;
    request.fields.Set(name, FieldText(value));
  }
}

std::optional<uint64_t> CountField(const Fields& fields, std::string_view name, uint64_t most) {
  if (fields[name].empty()) return std::nullopt;
  if (uint64_t count = 0; absl::SimpleAtoi(fields[name], &count) && count <= most) return count;
  throw HttpError(400, fmt::format("{} must be a whole number up to {}", name, FormatCount(most)));
}

std::optional<std::vector<std::string>> ListField(const Fields& fields, std::string_view name) {
  if (fields[name].empty()) return std::nullopt;
  const Value list = fields[name].starts_with('[') ? ParseJson(fields[name]) : Value();
  if (!list.is(Value::Kind::kArray)) {
    throw HttpError(400, fmt::format(R"({} must be a JSON array, such as ["a", "b"])", name));
  }
  std::vector<std::string> texts;
  for (const Value& item : list.items()) texts.push_back(FieldText(item));
  return texts;
}

}  // namespace quern
