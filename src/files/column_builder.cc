#include "files/column_builder.h"

#include <algorithm>

namespace quern {
namespace {

// With nine in ten of this many rows distinct, repeats are not worth looking for.
constexpr uint64_t kTrialRows = 1 << 16;
constexpr int64_t kLooseRows = 1 << 22;
constexpr size_t kMostPassing = 1 << 12;
// A Value, a slot of the interner and their spare room.
constexpr uint64_t kEntryBytes = 128;

}  // namespace

void ColumnBuilder::Start(size_t rows) {
  const bool unique = rows_ > kTrialRows && codes_.size() > rows_ / 10 * 9;
  if (unique) loose_rows_ = kLooseRows;
  const size_t passing = extras_->values.size() - codes_.size();
  if (unique || bytes_ > memory_ || passing > std::max(kMostPassing, codes_.size())) {
    extras_ = std::make_shared<Extras>();
    if (passing > 0) extras_->values.reserve(rows);
    strings_ = {};
    codes_.clear();
    bytes_ = rows_ = 0;
  }
  vector_ = {Buffer<uint32_t>(rows, kUndefinedCode)};
}

Vector ColumnBuilder::Finish(size_t rows) {
  rows_ += rows;
  loose_rows_ -= loose_rows_ > 0 ? static_cast<int64_t>(rows) : 0;
  vector_.codes.resize(rows);
  if (!vector_.numbers.empty()) {
    vector_.numbers.resize(rows);
    const size_t numbers = std::ranges::count(vector_.codes, kNumberCode);
    if (numbers == rows) return {{}, std::move(vector_.numbers)};
  }
  if (!extras_->values.empty()) vector_.extras = extras_;
  return std::move(vector_);
}

void ColumnBuilder::Set(size_t row, Value value) {
  switch (value.kind()) {
    case Value::Kind::kUndefined:
      return SetCode(row, kUndefinedCode);
    case Value::Kind::kNull:
      return SetCode(row, kNullCode);
    case Value::Kind::kBool:
      return SetBool(row, value.boolean());
    case Value::Kind::kNumber:
      return SetNumber(row, value.number());
    default:
      return SetCode(row, Append(std::move(value)));
  }
}

uint32_t ColumnBuilder::Append(Value value) {
  const bool text = value.is(Value::Kind::kString) || value.is(Value::Kind::kJson);
  bytes_ += kEntryBytes + (text ? 2 * value.text().size() : 0);
  extras_->values.push_back(std::move(value));
  return kFirstEntry + extras_->values.size() - 1;
}

}  // namespace quern
