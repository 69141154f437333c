#include <algorithm>
#include <optional>

#include "exec/columns/column_store.h"
#include "exec/columns/ordering.h"
#include "exec/stages/reduction.h"
#include "store/indexes.h"

namespace quern {
namespace {

// Numbers the keys of mapReduce, which are single values and are never spliced.
class PlainKeyTable {
 public:
  explicit PlainKeyTable(const std::vector<KeyColumn>& keys)
      : column_(keys[0].column.column), index_(nullptr, nullptr) {}

  Buffer<uint32_t> Assign(ColumnBatch& batch, Buffer<uint32_t>& /*origins*/) {
    return index_.Encode(batch.Column(column_));
  }
  Buffer<uint32_t> Restore(std::span<const Vector> keys) { return index_.Encode(keys[0]); }
  uint32_t count() const { return index_.size(); }
  Buffer<uint32_t> Groups() const { return Sequence(count()); }
  std::vector<Vector> Keys(Indexes groups) const { return {index_.values().Take(groups)}; }
  Buffer<uint32_t> Order(Indexes groups) const {
    return SortRows(Keys(groups), /*descending=*/false);
  }
  Value Key(uint32_t group) const { return index_.values().At(group); }

 private:
  uint32_t column_;
  ValueIndex index_;
};

template <typename KeyTable>
class GroupShuffle : public Shuffle {
 public:
  GroupShuffle(Context& context, Reduction reduction, bool keyed)
      : Shuffle(context),
        reduction_(std::move(reduction)),
        keyed_(keyed),
        key_columns_(reduction_.NewKeyColumns(context)) {}

  Shape shape() const override {
    return keyed_ ? reduction_.RowShape(key_columns_) : reduction_.ValueShape();
  }

  void Clear(const Verdicts& verdicts) override {
    if (!key_columns_.empty()) table_.emplace(reduction_.keys);
    count_ = 0;
    aggregates_.clear();
    for (const Reduction::Entry& reducer : reduction_.reducers) {
      reducer.aggregate->Clear();
      if (reducer.unless_merging) reducer.unless_merging->Clear();
      const bool whole = reducer.unless_merging && !verdicts.merges(reducer.callback);
      if (reducer.probe && !whole) reducer.probe->Start(verdicts.traits(reducer.callback));
      aggregates_.push_back(whole ? reducer.unless_merging.get() : reducer.aggregate.get());
    }
  }

  void Hold(ColumnBatch& batch) override {
    Grouping grouping = Group(batch);
    count_ = grouping.count();
    for (Aggregate* aggregate : aggregates_) aggregate->Add(batch, grouping);
  }

  void Merge(std::string_view block) override {
    ByteReader in(block);
    std::vector<Vector> keys(key_columns_.size());
    for (Vector& key : keys) key = ReadVector(context(), in);
    const Buffer<uint32_t> groups = table_ ? table_->Restore(keys) : Buffer<uint32_t>{0};
    count_ = table_ ? table_->count() : 1;
    for (Aggregate* aggregate : aggregates_) aggregate->Merge(in, groups, count_);
  }

  void Spill(uint32_t entry) override {
    for (Aggregate* aggregate : aggregates_) aggregate->Spill(entry);
  }

  bool NeedsProbe() const override {
    return std::ranges::any_of(reduction_.reducers, [](const Reduction::Entry& reducer) {
      return reducer.unless_merging != nullptr;
    });
  }

  void Probe(Verdicts& verdicts) override {
    for (const Reduction::Entry& reducer : reduction_.reducers) {
      if (!reducer.probe || verdicts.refuted(reducer.callback)) continue;
      verdicts.Set(reducer.callback, reducer.probe->Try(reducer.unless_merging->Items()));
    }
  }

 private:
  Grouping Group(ColumnBatch& batch) {
    if (!table_) return Grouping::ByRanges({0, batch.size()});
    Buffer<uint32_t> origins;
    Buffer<uint32_t> ids = table_->Assign(batch, origins);
    return Grouping::ByIds(std::move(ids), table_->count());
  }

  Buffer<uint32_t> Entries() const override { return table_ ? table_->Groups() : Sequence(count_); }

  Buffer<uint32_t> SortedEntries() const override {
    const Buffer<uint32_t> groups = Entries();
    return table_ ? Gather(groups, table_->Order(groups)) : groups;
  }

  Buffer<uint64_t> Weights() const override {
    Buffer<uint64_t> weights(count_, 1);
    for (const Aggregate* aggregate : aggregates_) aggregate->Weigh(weights);
    return weights;
  }

  std::string Key(uint32_t entry) const override {
    return OrderedBytes(table_ ? table_->Key(entry) : Value(), /*descending=*/false);
  }

  std::vector<Vector> Keys(Indexes groups) const {
    return table_ ? table_->Keys(groups) : std::vector<Vector>();
  }

  void Write(Indexes entries, ByteWriter& out) override {
    for (const Vector& key : Keys(entries)) WriteVector(context(), key, out);
    for (Aggregate* aggregate : aggregates_) aggregate->Write(entries, out);
  }

  ColumnBatch Rows(Indexes entries) override {
    ColumnBatch rows(entries.size());
    std::vector<Vector> keys = Keys(entries);
    for (size_t i = 0; i < keys.size(); ++i) rows.Set(key_columns_[i].column, std::move(keys[i]));
    for (Aggregate* aggregate : aggregates_) aggregate->Finish(entries, rows);
    return rows;
  }

  Reduction reduction_;
  bool keyed_;
  std::vector<Shape> key_columns_;
  std::optional<KeyTable> table_;  // Unset when there are no keys.
  uint32_t count_ = 0;
  std::vector<Aggregate*> aggregates_;
};

}  // namespace

std::unique_ptr<Shuffle> MakeGroupShuffle(Context& context, Reduction reduction, bool keyed) {
  if (reduction.plain_key)
    return std::make_unique<GroupShuffle<PlainKeyTable>>(context, std::move(reduction), keyed);
  return std::make_unique<GroupShuffle<GroupTable>>(context, std::move(reduction), keyed);
}

}  // namespace quern
