#include "exec/stages/pair_shuffle.h"

#include "exec/aggregates/grouping.h"
#include "exec/columns/kernels.h"
#include "exec/columns/ordering.h"
#include "exec/stages/script_steps.h"
#include "exec/stages/shuffle_reader.h"

namespace quern {
namespace {

class PairReducer : public StageInput {
 public:
  PairReducer(Context& context, std::shared_ptr<PairShuffle> pairs, uint32_t script_operator)
      : pairs_(std::move(pairs)), reducer_(context, script_operator, Shape()) {}

  Shape shape() const override { return reducer_.elements(); }

  uint64_t Read(const TaskInput& task, const TakeBatch& take) override {
    ShuffleReader reader(*pairs_, task);
    uint64_t rows = 0;
    std::optional<Value> open_key;
    const auto more = [&]() -> std::optional<ValueRuns> {
      const Indexes entries = reader.Next();
      if (entries.empty()) return {};
      rows += entries.size();
      ValueRuns runs = pairs_->Runs(entries);
      runs.continued = open_key == runs.keys.At(0);
      runs.open = reader.at_round_end();
      open_key = runs.keys.At(runs.keys.size() - 1);
      return runs;
    };
    reducer_.Run(task.index, ValuesThatFit(task), more, take);
    return rows;
  }

 private:
  uint64_t ValuesThatFit(const TaskInput& task) const {
    const TaskEnvironment& environment = pairs_->context().environment();
    uint64_t bytes = 0;
    uint64_t rows = 1;
    for (const Block& block : task.blocks) {
      bytes += block.length();
      rows += block.rows;
    }
    return environment.always_spill ? 4 : environment.memory / 4 / (32 + (4 * bytes / rows));
  }

  std::shared_ptr<PairShuffle> pairs_;
  ScriptStep reducer_;
};

}  // namespace

PairShuffle::PairShuffle(Context& context, const Shape& key, const Shape& value,
                         const std::optional<Shape>& order)
    : Shuffle(context),
      key_input_(key.column),
      value_input_(value.column),
      order_input_(order),
      key_output_(context.NewColumn(kAnything | kVaried)),
      value_output_(context.NewColumn(kScript)),
      values_(context.engine(), value),
      orders_(context.engine(), order.value_or(Shape())) {}

Shape PairShuffle::shape() const {
  return Shape::Object({{"key", key_output_}, {"value", value_output_}});
}

void PairShuffle::Clear(const Verdicts& /*verdicts*/) {
  keys_.emplace(nullptr, nullptr);
  key_ids_ = {};
  values_.Clear();
  orders_.Clear();
}

void PairShuffle::Hold(ColumnBatch& batch) {
  const Buffer<uint32_t> ids = keys_.value().Encode(batch.Column(key_input_));
  key_ids_.insert(key_ids_.end(), ids.begin(), ids.end());
  values_.Append(batch.Column(value_input_));
  if (order_input_) orders_.Append(batch.Column(order_input_->column));
}

void PairShuffle::Write(Indexes entries, ByteWriter& out) {
  const ValueRuns runs = Runs(entries);
  WriteVector(context(), runs.keys, out);
  out.Put(runs.starts);
  WriteVector(context(), runs.values, out);
  if (order_input_) WriteVector(context(), orders_.rows().Take(entries), out);
}

void PairShuffle::Merge(std::string_view block) {
  ByteReader in(block);
  const Buffer<uint32_t> ids = keys_.value().Encode(ReadVector(context(), in));
  const auto starts = in.Get<Buffer<uint32_t>>();
  for (size_t run = 0; run < ids.size(); ++run) {
    key_ids_.insert(key_ids_.end(), starts[run + 1] - starts[run], ids[run]);
  }
  values_.Append(ReadVector(context(), in));
  if (order_input_) orders_.Append(ReadVector(context(), in));
}

Buffer<uint32_t> PairShuffle::SortedEntries() const {
  const Buffer<uint32_t> keys = SortRows({&keys_.value().values(), 1}, /*descending=*/false);
  Buffer<uint32_t> ranks(keys.size());
  for (uint32_t rank = 0; rank < keys.size(); ++rank) ranks[keys[rank]] = rank;
  Buffer<uint32_t> entries;
  if (!order_input_) {
    SortByKey(Gather(ranks, key_ids_), keys.size(), entries);
    return entries;
  }
  const Buffer<uint32_t> ordered = SortRows({&orders_.rows(), 1}, /*descending=*/false);
  SortByKey(Gather(ranks, Gather(key_ids_, ordered)), keys.size(), entries);
  return Gather(ordered, entries);
}

std::string PairShuffle::Key(uint32_t entry) const {
  return OrderedBytes(keys_.value().values().At(key_ids_[entry]), /*descending=*/false);
}

std::string PairShuffle::Order(uint32_t entry) const {
  return order_input_ ? OrderedBytes(orders_.rows().At(entry), /*descending=*/false) : "";
}

Indexes PairShuffle::TakeBatchOf(Indexes& entries, const Buffer<uint64_t>& weights) const {
  const Indexes all = entries;
  size_t count = Shuffle::TakeBatchOf(entries, weights).size();
  while (count < all.size() && key_ids_[all[count]] == key_ids_[all[count - 1]]) ++count;
  entries = all.subspan(count);
  return all.first(count);
}

ColumnBatch PairShuffle::Rows(Indexes entries) {
  ColumnBatch rows(entries.size());
  rows.Set(key_output_.column, keys_.value().values().Take(Gather(key_ids_, entries)));
  rows.Set(value_output_.column, values_.rows().Take(entries));
  return rows;
}

ValueRuns PairShuffle::Runs(Indexes entries) const {
  ValueRuns runs{.values = values_.rows().Take(entries)};
  Buffer<uint32_t> ids;
  for (uint32_t row = 0; row < entries.size(); ++row) {
    if (row > 0 && key_ids_[entries[row]] == ids.back()) continue;
    ids.push_back(key_ids_[entries[row]]);
    runs.starts.push_back(row);
  }
  runs.starts.push_back(entries.size());
  runs.keys = keys_.value().values().Take(ids);
  return runs;
}

std::shared_ptr<StageInput> MakePairReducer(Context& context, std::shared_ptr<PairShuffle> pairs,
                                            uint32_t script_operator) {
  return std::make_shared<PairReducer>(context, std::move(pairs), script_operator);
}

}  // namespace quern
