#include "exec/stages/limit.h"

#include <algorithm>

namespace quern {

Buffer<uint32_t> Limit::Admit(uint64_t rows) {
  rows = std::min(rows, left_);
  left_ -= rows;
  return AllRows(rows);
}

void Limit::Start(const TaskInput& /*task*/, BlockSink& out) {
  out_ = &out;
  left_ = count_;
}

void Limit::Add(ColumnBatch& batch) {
  const Buffer<uint32_t> rows = Admit(batch.size());
  if (rows.empty()) return;
  ColumnBatch first = batch.Keep(rows);
  elements_.Clear();
  elements_.Append(first);
  ByteWriter bytes;
  elements_.Write(rows, bytes);
  out_->Put({.bytes = std::move(bytes.bytes()), .rows = rows.size()});
}

uint64_t Limit::Read(const TaskInput& task, const TakeBatch& take) {
  left_ = count_;
  std::string buffer;
  for (const Block& block : task.blocks) {
    const Buffer<uint32_t> rows = Admit(block.rows);
    if (rows.empty()) break;
    ByteReader in(ReadBlock(block, buffer));
    elements_.Clear();
    elements_.Append(in);
    ColumnBatch batch(rows.size());
    elements_.Put(rows, batch);
    if (!take(std::move(batch))) break;
  }
  return count_ - left_;
}

}  // namespace quern
