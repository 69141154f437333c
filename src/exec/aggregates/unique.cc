// An exact count of distinct values.

#include <hwy/contrib/sort/vqsort.h>

#include <algorithm>
#include <optional>

#include "base/json.h"
#include "exec/aggregates/aggregate.h"
#include "exec/columns/column_store.h"
#include "exec/columns/script_order.h"
#include "exec/columns/value_index.h"
#include "shuffle/distinct_keys.h"

namespace quern {
namespace {

Value Canonical(const Value& value) {
  if (value.nested()) return Value::Json(ToJson(InScriptOrder(value.Parsed())));
  if (!value.is(Value::Kind::kNumber)) return value;
  return std::isnan(value.number()) ? Value::Number(NAN) : Value::Number(value.number() + 0.0);
}

class UniqueAggregate : public Aggregate {
 public:
  UniqueAggregate(Context& context, const Shape& input)
      : context_(context), input_(input), output_(context.NewColumn(kNumbers | kVaried)) {}

  Shape shape() const override { return output_; }

  void Clear() override {
    Forget();
    spilled_.reset();
  }

  void Add(ColumnBatch& batch, Grouping& grouping) override {
    Insert(batch.Column(input_.column), grouping.ids());
  }

  void Weigh(std::span<uint64_t> weights) const override {
    Compact();
    for (const uint64_t pair : pairs_) ++weights[pair >> 32];
  }

  void Write(Indexes groups, ByteWriter& out) override {
    Buffer<uint32_t> starts = {0};
    Buffer<uint32_t> ids;
    for (const uint32_t group : groups) {
      for (const uint64_t pair : PairsOf(group)) ids.push_back(static_cast<uint32_t>(pair));
      starts.push_back(ids.size());
    }
    out.Put(starts);
    WriteVector(context_, values_.value().values().Take(ids), out);
  }

  void Merge(ByteReader& in, Indexes groups, uint32_t /*count*/) override {
    const Buffer<uint32_t> owners = ReadOwners(in, groups);
    Insert(ReadVector(context_, in), owners);
  }

  void Spill(uint32_t group) override {
    std::vector<std::string> keys;
    for (const uint64_t pair : PairsOf(group)) {
      const Value value = values_.value().values().At(static_cast<uint32_t>(pair));
      const bool text = value.is(Value::Kind::kString);
      keys.push_back(static_cast<char>(value.kind()) + (text ? value.text()
                                                        : value.is(Value::Kind::kNumber)
                                                            ? Encode(value.number())
                                                            : ToJson(value)));
    }
    Forget();
    if (!spilled_) spilled_.emplace(context_.environment().temporary_folder);
    spilled_->Add(std::move(keys));
  }

  void Finish(Indexes groups, ColumnBatch& out) override {
    Vector counts{.numbers = Buffer<double>(groups.size(), 0.0)};
    if (spilled_) {
      Spill(groups[0]);
      counts.numbers[0] = static_cast<double>(spilled_->Count());
    }
    for (size_t row = 0; row < groups.size(); ++row) {
      counts.numbers[row] += static_cast<double>(PairsOf(groups[row]).size());
    }
    out.Set(output_.column, std::move(counts));
  }

 private:
  static constexpr size_t kLeastUncompacted = 1 << 20;

  void Forget() {
    values_.emplace(input_.dictionary, Canonical);
    latest_ = {};
    pairs_ = {};
    compacted_ = 0;
  }

  // A value mostly comes again in the group that it was last in, which then costs no memory.
  void Insert(const Vector& values, Indexes groups) {
    const Buffer<uint32_t> ids = values_.value().Encode(values);
    latest_.resize(values_->size(), kNoRow);
    size_t count = pairs_.size();
    pairs_.resize(count + ids.size());
    for (size_t row = 0; row < ids.size(); ++row) {
      pairs_[count] = uint64_t{groups[row]} << 32 | ids[row];
      const bool fresh = std::exchange(latest_[ids[row]], groups[row]) != groups[row];
      count += fresh && values.code(row) > kNullCode ? 1 : 0;
    }
    pairs_.resize(count);
    if (count > (2 * compacted_) + kLeastUncompacted) Compact();
  }

  void Compact() const {
    if (compacted_ == pairs_.size()) return;
    hwy::VQSort(pairs_.data(), pairs_.size(), hwy::SortAscending());
    pairs_.erase(std::ranges::unique(pairs_).begin(), pairs_.end());
    compacted_ = pairs_.size();
  }

  std::span<const uint64_t> PairsOf(uint32_t group) const {
    Compact();
    return std::ranges::equal_range(
        pairs_, group, {}, [](uint64_t pair) { return static_cast<uint32_t>(pair >> 32); });
  }

  const Context& context_;
  const Shape input_;
  const Shape output_;
  std::optional<ValueIndex> values_;
  Buffer<uint32_t> latest_;  // For each value, the group that it was last seen in.
  // Each is a group and a value. The first `compacted_` are ascending and distinct.
  mutable Buffer<uint64_t> pairs_;
  mutable size_t compacted_ = 0;
  std::optional<DistinctKeys> spilled_;
};

}  // namespace

std::unique_ptr<Aggregate> MakeUnique(Context& context, const Shape& input) {
  return std::make_unique<UniqueAggregate>(context, input);
}

}  // namespace quern
