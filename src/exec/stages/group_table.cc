#include "exec/stages/group_table.h"

#include <algorithm>
#include <cmath>

#include "base/datetime.h"
#include "base/error.h"
#include "base/json.h"
#include "exec/columns/ordering.h"
#include "exec/expressions/paths.h"
#include "store/indexes.h"

namespace quern {
namespace {

// One row's multiple_keys may not make more groups than this.
constexpr size_t kMaxGroupsPerRow = 1'000'000;

[[noreturn]] void RefuseKey(const Value& value) {
  throw Error(ErrorCode::kScript,
              "a group key cannot hold the nested array or object {:.200}; group by its fields",
              ToJson(value));
}

Value NormalizeKey(const Value& value) {
  switch (value.kind()) {
    case Value::Kind::kUndefined:
      return Value::Null();
    case Value::Kind::kNumber:
      return std::isfinite(value.number()) ? Value::Number(value.number() + 0.0) : Value::Null();
    case Value::Kind::kDate:
      if (std::isnan(value.number())) return Value::Null();
      return Value::String(FormatDateTime(static_cast<int64_t>(value.number())));
    case Value::Kind::kJson:
      return NormalizeKey(value.Parsed());
    case Value::Kind::kArray: {
      Value::Array items;
      for (const Value& item : value.items()) items.push_back(NormalizeKey(item));
      return Value::MakeArray(std::move(items));
    }
    case Value::Kind::kObject:
      RefuseKey(value);
    default:
      return value;
  }
}

void Splice(const Value& part, Value::Array& key) {
  if (!part.nested()) {
    key.push_back(part);
    return;
  }
  if (std::ranges::any_of(part.items(), &Value::nested)) RefuseKey(part);
  key.insert(key.end(), part.items().begin(), part.items().end());
}

std::vector<Shape> ColumnsOf(const std::vector<KeyColumn>& keys) {
  std::vector<Shape> columns(keys.size());
  std::ranges::transform(keys, columns.begin(), &KeyColumn::column);
  return columns;
}

std::vector<const Vector*> Addresses(std::span<const Vector> vectors) {
  std::vector<const Vector*> addresses;
  for (const Vector& vector : vectors) addresses.push_back(&vector);
  return addresses;
}

}  // namespace

GroupTable::GroupTable(std::vector<KeyColumn> keys)
    : keys_(std::move(keys)), index_(ColumnsOf(keys_), NormalizeKey) {}

Buffer<uint32_t> GroupTable::Assign(ColumnBatch& batch, Buffer<uint32_t>& origins) {
  std::vector<const Vector*> vectors;
  vectors.reserve(keys_.size());
  for (const KeyColumn& key : keys_) vectors.push_back(&batch.Column(key.column.column));
  const uint32_t known = count();
  Buffer<uint32_t> tuples = index_.Encode(vectors);
  if (!index_.has_nested()) return tuples;
  if (!std::exchange(redirecting_, true)) live_.assign(known, true);
  Resolve(tuples);
  Buffer<uint32_t> groups;
  groups.reserve(tuples.size());
  for (const uint32_t tuple : tuples) {
    for (const uint32_t group : targets_[tuple]) groups.push_back(group);
  }
  if (groups.size() == tuples.size()) return groups;
  for (uint32_t row = 0; row < tuples.size(); ++row) {
    origins.insert(origins.end(), targets_[tuples[row]].size(), row);
  }
  batch = batch.Select(origins);
  return groups;
}

void GroupTable::Resolve(Indexes tuples) {
  targets_.resize(count());
  Buffer<uint32_t> fresh;
  for (const uint32_t tuple : tuples) {
    if (!targets_[tuple].empty()) continue;
    targets_[tuple].push_back(kNoRow);
    fresh.push_back(tuple);
  }
  const std::vector<Vector> parts = index_.Decode(fresh);
  std::vector<std::vector<Value>> columns(keys_.size());
  for (size_t row = 0; row < fresh.size(); ++row) {
    std::vector<Value::Array> keys = Expand(parts, row);
    targets_[fresh[row]].resize(keys.size());
    for (Value::Array& key : keys) {
      if (key.size() != columns.size()) {
        key = {Value::MakeArray(key)};
        key.resize(columns.size(), Value::MakeArray({}));
      }
      for (size_t i = 0; i < columns.size(); ++i) columns[i].push_back(std::move(key[i]));
    }
  }
  if (fresh.empty()) return;
  std::vector<Vector> vectors(columns.size());
  for (size_t i = 0; i < columns.size(); ++i) vectors[i] = Vector::Of(std::move(columns[i]));
  const Buffer<uint32_t> groups = Restore(vectors);
  live_.resize(count());
  auto next = groups.begin();
  for (const uint32_t tuple : fresh) {
    for (uint32_t& group : targets_[tuple]) live_[group = *next++] = true;
  }
}

std::vector<Value::Array> GroupTable::Expand(std::span<const Vector> parts, size_t row) const {
  std::vector<Value::Array> keys(1);
  for (size_t i = 0; i < parts.size(); ++i) {
    const Value part = parts[i].At(row);
    if (!keys_[i].multiple || !part.nested() || part.items().empty()) {
      const bool no_items = keys_[i].multiple && part.nested();
      for (Value::Array& key : keys) Splice(no_items ? Value::Null() : part, key);
      continue;
    }
    if (keys.size() * part.items().size() > kMaxGroupsPerRow) {
      throw Error(ErrorCode::kSizeLimit, "multiple_keys makes more than {} groups from one element",
                  kMaxGroupsPerRow);
    }
    std::vector<Value::Array> product;
    for (const Value::Array& key : keys) {
      for (const Value& item : part.items()) Splice(item, product.emplace_back(key));
    }
    keys = std::move(product);
  }
  return keys;
}

Buffer<uint32_t> GroupTable::Restore(std::span<const Vector> keys) {
  return index_.Encode(Addresses(keys));
}

Buffer<uint32_t> GroupTable::Groups() const {
  Buffer<uint32_t> groups = Sequence(count());
  if (redirecting_) std::erase_if(groups, [&](uint32_t group) { return !live_[group]; });
  return groups;
}

Buffer<uint32_t> GroupTable::Order(Indexes groups) const {
  std::vector<Vector> keys = Keys(groups);
  if (index_.has_nested() && HasNested(keys[0])) {
    const std::vector<const Vector*> parts = Addresses(keys);
    std::vector<Value> spliced(groups.size());
    for (size_t row = 0; row < groups.size(); ++row) spliced[row] = SpliceKey(parts, row);
    keys = {Vector::Of(std::move(spliced))};
  }
  return SortRows(keys, /*descending=*/false);
}

Value GroupTable::Key(uint32_t group) const { return SpliceKey(Addresses(Keys({&group, 1})), 0); }

}  // namespace quern
