#include "base/vector.h"

#include <atomic>

namespace quern {
namespace {

uint64_t NextExtrasId() {
  static std::atomic<uint64_t> last = 0;
  return ++last;
}

}  // namespace

Extras::Extras() : id(NextExtrasId()) {}

Vector Vector::Constant(const Value& value, size_t rows) {
  Vector vector = Of({value});
  if (!vector.codes.empty()) vector.codes.assign(rows, uint32_t{vector.codes[0]});
  if (!vector.numbers.empty()) vector.numbers.assign(rows, value.number());
  return vector;
}

Vector Vector::Of(std::vector<Value> values) {
  Vector vector;
  auto extras = std::make_shared<Extras>();
  vector.codes.resize(values.size());
  size_t numbers = 0;
  for (size_t row = 0; row < values.size(); ++row) {
    Value& value = values[row];
    if (value.is(Value::Kind::kNumber) || value.is(Value::Kind::kDate)) {
      vector.numbers.resize(values.size(), 0.0);
      vector.numbers[row] = value.number();
      vector.codes[row] = value.is(Value::Kind::kDate) ? kDateCode : kNumberCode;
      numbers += value.is(Value::Kind::kNumber) ? 1 : 0;
    } else if (value.is(Value::Kind::kBool)) {
      vector.codes[row] = value.boolean() ? kTrueCode : kFalseCode;
    } else if (value.nullish()) {
      vector.codes[row] = value.is(Value::Kind::kNull) ? kNullCode : kUndefinedCode;
    } else {
      vector.codes[row] = kFirstEntry + extras->values.size();
      extras->values.push_back(std::move(value));
    }
  }
  if (numbers == values.size()) vector.codes.clear();
  if (!extras->values.empty()) vector.extras = std::move(extras);
  return vector;
}

Value Vector::At(size_t row) const {
  const uint32_t found = code(row);
  if (found == kNumberCode) return Value::Number(numbers[row]);
  if (found == kDateCode) return Value::Date(numbers[row]);
  return Decode(found);
}

Value Vector::Decode(uint32_t code) const {
  if (code >= first_extra()) return extras->values[code - first_extra()];
  if (code >= kFirstEntry) return Value::String(dictionary->Text(code - kFirstEntry));
  if (code >= kFalseCode) return Value::Bool(code == kTrueCode);
  return code == kNullCode ? Value::Null() : Value();
}

Vector Vector::Take(Indexes rows) const {
  return {Gather(codes, rows), Gather(numbers, rows), dictionary, extras, script};
}

}  // namespace quern
