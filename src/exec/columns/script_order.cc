#include "exec/columns/script_order.h"

#include <absl/container/flat_hash_map.h>

#include <algorithm>

#include "base/text.h"

namespace quern {

Value InScriptOrder(const Value& value) {
  if (value.is(Value::Kind::kArray)) {
    Value::Array items = value.items();
    for (Value& item : items) item = InScriptOrder(item);
    return Value::MakeArray(std::move(items));
  }
  if (!value.is(Value::Kind::kObject)) return value;
  Value::Object fields;
  absl::flat_hash_map<std::string_view, size_t> places;
  for (const auto& [name, field] : value.fields()) {
    const auto [place, added] = places.try_emplace(name, fields.size());
    (added ? fields.emplace_back(name, Value()) : fields[place->second]).second =
        InScriptOrder(field);
  }
  std::ranges::stable_sort(fields, {}, [](const auto& field) {
    return std::min<size_t>(ParseIndex(field.first).value_or(UINT32_MAX), UINT32_MAX);
  });
  return Value::MakeObject(std::move(fields));
}

}  // namespace quern
