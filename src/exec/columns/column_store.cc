#include "exec/columns/column_store.h"

#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <numeric>

#include "base/json.h"

namespace quern {
namespace {

constexpr int kDeepest = 2000;

void WriteValue(const Value& value, ByteWriter& out) {
  out.Put(value.is(Value::Kind::kObject) ? Value::Kind::kJson : value.kind());
  if (value.is(Value::Kind::kBool)) {
    out.Put(value.boolean());
  } else if (value.is(Value::Kind::kNumber) || value.is(Value::Kind::kDate)) {
    out.Put(value.number());
  } else if (value.is(Value::Kind::kObject)) {
    out.Put(ToJson(value));
  } else if (value.is(Value::Kind::kArray)) {
    out.Put<uint64_t>(value.items().size());
    for (const Value& item : value.items()) WriteValue(item, out);
  } else if (!value.nullish()) {
    out.Put(value.text());
  }
}

Value ReadValue(ByteReader& in, int depth) {
  if (depth > kDeepest) throw Error(ErrorCode::kCorrupt, "a block nests too deeply");
  switch (in.Get<Value::Kind>()) {
    case Value::Kind::kNull:
      return Value::Null();
    case Value::Kind::kBool:
      return Value::Bool(in.Get<bool>());
    case Value::Kind::kNumber:
      return Value::Number(in.Get<double>());
    case Value::Kind::kDate:
      return Value::Date(in.Get<double>());
    case Value::Kind::kString:
      return Value::String(in.Get<std::string_view>());
    case Value::Kind::kJson:
      return Value::Json(in.Get<std::string_view>());
    case Value::Kind::kArray: {
      Value::Array items;
      for (auto left = in.Get<uint64_t>(); left > 0; --left)
        items.push_back(ReadValue(in, depth + 1));
      return Value::MakeArray(std::move(items));
    }
    default:
      return {};
  }
}

}  // namespace

ColumnStore::ColumnStore(ScriptEngine& engine, const Shape& column) : engine_(&engine) {
  rows_.dictionary = column.dictionary;
}

void ColumnStore::Clear() {
  rows_ = {.dictionary = rows_.dictionary};
  extras_ = nullptr;
  own_codes_.Clear();
}

void ColumnStore::Append(const Vector& vector) {
  const size_t first = rows_.codes.size();
  if (vector.script) {
    if (!rows_.script) rows_.script = engine_->NewArray();
    rows_.codes.resize(first + vector.size());
    std::iota(rows_.codes.data() + first, rows_.codes.data() + rows_.codes.size(),
              rows_.script->Append(vector));
    return;
  }
  AppendCodes(vector);
  if (vector.numbers.empty() && rows_.numbers.empty()) return;
  rows_.numbers.resize(first, 0.0);
  rows_.numbers.insert(rows_.numbers.end(), vector.numbers.begin(), vector.numbers.end());
  rows_.numbers.resize(rows_.codes.size(), 0.0);
}

void ColumnStore::AppendCodes(const Vector& vector) {
  const size_t first = rows_.codes.size();
  rows_.codes.insert(rows_.codes.end(), vector.codes.begin(), vector.codes.end());
  rows_.codes.resize(first + vector.size(), uint32_t{kNumberCode});
  const uint32_t foreign =
      vector.dictionary == rows_.dictionary ? vector.first_extra() : uint32_t{kFirstEntry};
  if (vector.code_limit() == foreign) return;
  if (!extras_) rows_.extras = extras_ = std::make_shared<Extras>();
  uint32_t* const own = own_codes_.For(vector);
  for (uint32_t& code : std::span(rows_.codes).subspan(first)) {
    if (code < foreign) continue;
    if (own[code] == CodeMap::kUnknown) {
      own[code] = rows_.code_limit();
      extras_->values.push_back(vector.Decode(code));
    }
    code = own[code];
  }
}

void WriteVector(const Context& context, const Vector& vector, ByteWriter& out) {
  out.Put(vector.script != nullptr);
  if (vector.script) {
    out.Put(context.engine().Serialize(vector));
    return;
  }
  out.Put(vector.dictionary ? std::optional(vector.dictionary->id()) : std::nullopt);
  out.Put(vector.numbers);
  // Only the extras that these rows use are sent.
  Buffer<uint32_t> codes = vector.codes;
  absl::flat_hash_map<uint32_t, uint32_t> renumbered;
  const uint32_t first_extra = vector.first_extra();
  ByteWriter extras;
  for (size_t row = 0; row < codes.size(); ++row) {
    uint32_t& code = codes[row];
    if (code < first_extra) continue;
    if (row + 16 < codes.size() && codes[row + 16] >= first_extra) {
      __builtin_prefetch(&vector.extras->values[codes[row + 16] - first_extra]);
    }
    const auto [place, added] = renumbered.try_emplace(code, first_extra + renumbered.size());
    if (added) WriteValue(vector.extras->values[code - first_extra], extras);
    code = place->second;
  }
  out.Put(codes);
  out.Put(extras.bytes());
}

Vector ReadVector(const Context& context, ByteReader& in) {
  if (in.Get<bool>()) return context.engine().Deserialize(in.Get<std::string_view>());
  return ReadNativeVector(context.snapshot(), in);
}

Vector ReadNativeVector(const Snapshot& snapshot, ByteReader& in) {
  Vector vector;
  if (const auto dictionary = in.Get<std::optional<uint32_t>>()) {
    vector.dictionary = &snapshot.FindDictionary(*dictionary);
  }
  in.Get(vector.numbers);
  in.Get(vector.codes);
  ByteReader values(in.Get<std::string_view>());
  if (!values.done()) {
    auto extras = std::make_shared<Extras>();
    while (!values.done()) extras->values.push_back(ReadValue(values, 0));
    vector.extras = std::move(extras);
  }
  uint32_t most = 0;
  uint32_t numeric = 0;
  for (const uint32_t code : vector.codes) {
    most = std::max(most, code);
    numeric |= code - kNumberCode <= kDateCode - kNumberCode ? 1 : 0;
  }
  if (most >= vector.code_limit() ||
      (vector.numbers.empty() ? numeric != 0 : vector.numbers.size() != vector.size())) {
    throw Error(ErrorCode::kCorrupt, "a block refers to values that it does not have");
  }
  return vector;
}

}  // namespace quern
