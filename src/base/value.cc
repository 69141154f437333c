#include "base/value.h"

#include <algorithm>
#include <bit>
#include <functional>

#include "base/json.h"
#include "base/text.h"

namespace quern {

Value Value::MakeArray(Array items) {
  return Make<Kind::kArray>(std::make_shared<const Array>(std::move(items)));
}

Value Value::MakeObject(Object fields) {
  return Make<Kind::kObject>(std::make_shared<const Object>(std::move(fields)));
}

Value Value::Parsed() const { return is(Kind::kJson) ? ParseJson(text()) : *this; }

Value Value::Member(std::string_view name) const {
  if (is(Kind::kJson)) return Parsed().Member(name);
  if (is(Kind::kObject)) {
    // As in JSON.parse, the last of two equal names wins.
    const auto found = std::find_if(fields().rbegin(), fields().rend(),
                                    [&](const auto& field) { return field.first == name; });
    if (found != fields().rend()) return found->second;
  } else if (is(Kind::kArray)) {
    const std::optional<size_t> index = ParseIndex(name);
    if (index && *index < items().size()) return items()[*index];
  }
  return {};
}

bool Value::operator==(const Value& other) const {
  if (kind() != other.kind()) return false;
  switch (kind()) {
    case Kind::kNumber:
    case Kind::kDate:
      return std::bit_cast<uint64_t>(number()) == std::bit_cast<uint64_t>(other.number());
    case Kind::kArray:
      return items() == other.items();
    case Kind::kObject:
      return fields() == other.fields();
    default:
      return data_ == other.data_;
  }
}

size_t Value::Hash() const {
  auto hash = static_cast<size_t>(kind());
  const auto mix = [&hash](size_t part) {
    hash = (hash ^ part) * 0x9E3779B97F4A7C15;
    hash ^= hash >> 32;
  };
  if (is(Kind::kBool)) {
    mix(boolean() ? 1 : 0);
  } else if (is(Kind::kNumber) || is(Kind::kDate)) {
    mix(std::rotl(std::bit_cast<uint64_t>(number()), 32));
  } else if (is(Kind::kString) || is(Kind::kJson)) {
    mix(std::hash<std::string>()(text()));
  } else if (is(Kind::kArray)) {
    for (const Value& item : items()) mix(item.Hash());
  } else if (is(Kind::kObject)) {
    for (const auto& field : fields()) mix(field.second.Hash());
  }
  return hash;
}

}  // namespace quern
