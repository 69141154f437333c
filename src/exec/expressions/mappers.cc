#include "exec/expressions/mappers.h"

#include <algorithm>
#include <cmath>

#include "exec/columns/kernels.h"
#include "exec/columns/periods.h"
#include "exec/columns/script_order.h"
#include "exec/expressions/paths.h"
#include "exec/expressions/tabulation.h"
#include "plan/casts.h"

namespace quern {
namespace {

bool IsBucket(const Accessor& mapper) {
  return mapper.kind == Accessor::Kind::kBoundaryBucket ||
         mapper.kind == Accessor::Kind::kSizeBucket;
}

// Makes each row that is not a number `other`.
Vector KeepNumbers(const Vector& input, Buffer<double> numbers, Code other) {
  Vector result{input.codes, std::move(numbers)};
  for (uint32_t& code : result.codes) code = code == kNumberCode ? code : other;
  return result;
}

Vector BoundaryBuckets(const std::vector<double>& boundaries, const Vector& input) {
  Vector result{Buffer<uint32_t>(input.size(), kNullCode), input.numbers};
  if (boundaries.empty()) return result;
  for (size_t row = 0; row < input.numbers.size(); ++row) {
    const double number = input.numbers[row];
    // A search without branches, since neighbouring rows fall in unrelated buckets.
    size_t low = 0;
    for (size_t width = boundaries.size(); width > 1; width -= width / 2) {
      low += boundaries[low + width / 2] <= number ? width / 2 : 0;
    }
    result.numbers[row] = boundaries[low];
    const bool found = input.code(row) == kNumberCode && boundaries[low] <= number;
    result.codes[row] = found ? kNumberCode : kNullCode;
  }
  return result;
}

// Requires that no row is an array.
Vector Buckets(const Accessor& mapper, const Vector& input) {
  if (mapper.kind == Accessor::Kind::kSizeBucket) {
    return KeepNumbers(input, RoundDown(input.numbers, mapper.numbers[0], mapper.numbers[1]),
                       kNullCode);
  }
  return BoundaryBuckets(mapper.numbers, input);
}

Value Slice(const Value::Array& items, double start, double limit) {
  const auto size = static_cast<double>(items.size());
  const auto place = [&](double index) {
    return items.begin() +
           static_cast<ptrdiff_t>(std::clamp(index < 0 ? index + size : index, 0.0, size));
  };
  return Value::MakeArray({place(start), std::max(place(start), place(limit))});
}

}  // namespace

Value ApplyMapper(const Accessor& mapper, const Value& value) {
  if (mapper.kind == Accessor::Kind::kMultipleKeys) return value;
  if (value.is(Value::Kind::kJson)) return ApplyMapper(mapper, InScriptOrder(value.Parsed()));
  if (mapper.kind == Accessor::Kind::kSlice) {
    if (!value.is(Value::Kind::kArray)) return {};
    return Slice(value.items(), mapper.numbers[0], mapper.numbers[1]);
  }
  if (value.is(Value::Kind::kArray)) {
    Value::Array items;
    for (const Value& item : value.items()) items.push_back(ApplyMapper(mapper, item));
    return Value::MakeArray(std::move(items));
  }
  if (IsBucket(mapper)) return Buckets(mapper, Vector::Of({value})).At(0);
  if (mapper.kind == Accessor::Kind::kToString) return CastToString(value);
  if (mapper.kind == Accessor::Kind::kToNumber) return CastToNumber(value);
  return Value::Bool(CastToBoolean(value));
}

Expression MapperExpression(Context& context, const Accessor& mapper, const Shape& column,
                            bool group_key) {
  if (group_key && mapper.kind == Accessor::Kind::kSizeBucket &&
      (column.holds & kAnything) == kNumbers) {
    return [periods = Periods(mapper.numbers[0], mapper.numbers[1]), id = column.column](
               ColumnBatch& batch) mutable { return periods.Round(batch.Column(id).numbers); };
  }
  const Expression general = TabulateValues(
      context, {column},
      [mapper](std::span<const Value> values) { return ApplyMapper(mapper, values[0]); });
  return [mapper, general, id = column.column](ColumnBatch& batch) {
    const Vector& input = batch.Column(id);
    if (IsBucket(mapper) && !HasNested(input)) return Buckets(mapper, input);
    if (mapper.kind == Accessor::Kind::kToNumber &&
        std::ranges::all_of(
            input.codes, [](uint32_t code) { return code <= kNullCode || code == kNumberCode; })) {
      return KeepNumbers(input, input.numbers, kUndefinedCode);
    }
    return general(batch);
  };
}

Expression KeySlicePart(const Shape& key, std::optional<Accessor> slice, size_t index, bool first) {
  return [key, slice = std::move(slice), index, first](ColumnBatch& batch) {
    if (Unspliced(key, batch)) return Assemble(key.children[index], batch);
    if (!first) return Vector::Constant(Value::MakeArray({}), batch.size());
    Vector keys = Assemble(key, batch);
    if (!slice) return keys;
    std::vector<Value> slices(batch.size());
    for (size_t row = 0; row < slices.size(); ++row)
      slices[row] = ApplyMapper(*slice, keys.At(row));
    return Vector::Of(std::move(slices));
  };
}

}  // namespace quern
