#include "exec/aggregates/selecting.h"

namespace quern {

void SelectingAggregate::Clear() {
  cargo_.Clear();
  scores_.clear();
  Resize(0);
}

void SelectingAggregate::Add(ColumnBatch& batch, Grouping& grouping) {
  Resize(grouping.count());
  const Vector zeros{.numbers = Buffer<double>(input_ ? 0 : batch.size(), 0.0)};
  const Vector& scores = input_ ? batch.Column(*input_) : zeros;
  const Indexes ids = grouping.ids();
  const Buffer<uint32_t> rows = Shortlist(scores, ids);
  if (rows.empty()) return;
  ColumnBatch shortlisted = batch.Select(rows);
  cargo_.Append(shortlisted);
  for (const uint32_t row : rows) {
    scores_.push_back(scores.numbers[row]);
    Offer(ids[row], scores_.size() - 1);
  }
}

void SelectingAggregate::Write(Indexes groups, ByteWriter& out) {
  const Runs held = Candidates(groups);
  out.Put(held.starts);
  for (const uint32_t slot : held.rows) out.Put(scores_[slot]);
  cargo_.Write(held.rows, out);
}

void SelectingAggregate::Merge(ByteReader& in, Indexes groups, uint32_t count) {
  Resize(count);
  for (const uint32_t owner : RangeNumbers(in.Get<Buffer<uint32_t>>())) {
    scores_.push_back(in.Get<double>());
    Offer(groups[owner], scores_.size() - 1);
  }
  cargo_.Append(in);
}

}  // namespace quern
