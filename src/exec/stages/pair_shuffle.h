#pragma once

#include <memory>
#include <optional>

#include "exec/columns/column_store.h"
#include "exec/columns/value_index.h"
#include "exec/stages/shuffle.h"
#include "store/indexes.h"

namespace quern {

// The shuffle of mapReduce. Each entry is a key and a value, and they yield {key, value} by key,
// then by any order of values, then by arrival. Only distinct keys are sorted and written.
class PairShuffle : public Shuffle {
 public:
  // These are columns, of which `value` is in V8.
  PairShuffle(Context& context, const Shape& key, const Shape& value,
              const std::optional<Shape>& order);

  Shape shape() const override;
  void Clear(const Verdicts& verdicts) override;
  void Hold(ColumnBatch& batch) override;
  void Merge(std::string_view block) override;
  Buffer<uint32_t> Entries() const override { return Sequence(key_ids_.size()); }
  Buffer<uint64_t> Weights() const override { return Buffer<uint64_t>(key_ids_.size(), 1); }
  // Never parts the values of a key.
  Indexes TakeBatchOf(Indexes& entries, const Buffer<uint64_t>& weights) const override;
  ColumnBatch Rows(Indexes entries) override;
  bool KeepsTies() const override { return true; }

  // Requires entries in key order.
  ValueRuns Runs(Indexes entries) const;

 private:
  Buffer<uint32_t> SortedEntries() const override;
  std::string Key(uint32_t entry) const override;
  std::string Order(uint32_t entry) const override;
  void Write(Indexes entries, ByteWriter& out) override;

  const uint32_t key_input_;
  const uint32_t value_input_;
  const std::optional<Shape> order_input_;
  const Shape key_output_;
  const Shape value_output_;
  std::optional<ValueIndex> keys_;
  Buffer<uint32_t> key_ids_;
  ColumnStore values_;
  ColumnStore orders_;
};

// Yields a {key, value} for each key, through the script's reducer.
std::shared_ptr<StageInput> MakePairReducer(Context& context, std::shared_ptr<PairShuffle> pairs,
                                            uint32_t script_operator);

}  // namespace quern
