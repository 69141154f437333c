#include "exec/stages/limit.h"

#include <algorithm>

#include "base/text.h"
#include "store/indexes.h"

namespace quern {

Buffer<uint32_t> Limit::Admit(uint64_t rows) {
  rows = std::min(rows, left_);
  left_ -= rows;
  return Sequence(rows);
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

namespace {

class FirstElements : public StageOutput {
 public:
  FirstElements(std::shared_ptr<StageOutput> output, uint64_t count)
      : output_(std::move(output)), count_(count) {}

  void Start(const TaskInput& task, BlockSink& out) override {
    left_ = count_;
    output_->Start(task, out);
  }

  void Add(ColumnBatch& batch) override {
    if (batch.size() > left_) batch = batch.Keep(Sequence(left_));
    left_ -= batch.size();
    if (batch.size() > 0) output_->Add(batch);
  }

  void Finish() override { output_->Finish(); }
  bool satisfied() const override { return left_ == 0; }

 private:
  const std::shared_ptr<StageOutput> output_;
  const uint64_t count_;
  uint64_t left_ = 0;
};

}  // namespace

std::shared_ptr<StageOutput> LimitOutput(std::shared_ptr<StageOutput> output, uint64_t count) {
  return std::make_shared<FirstElements>(std::move(output), count);
}

BlockStage FirstLines(uint64_t count) {
  return [count](const TaskInput& task, BlockSink& out) {
    uint64_t left = count;
    for (const Block& block : task.blocks) {
      if (left == 0) return;
      if (block.rows <= left) {
        left -= block.rows;
        out.Put(block);
        continue;
      }
      std::string buffer;
      const std::string_view lines = ReadBlock(block, buffer);
      return out.Put(
          {.bytes = std::string(lines.substr(0, SizeOfLines(lines, left))), .rows = left});
    }
  };
}

}  // namespace quern
