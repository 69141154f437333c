#pragma once

#include <cstdint>

#include "exec/columns/cargo.h"
#include "exec/stage.h"

namespace quern {

// The boundary that `limit` makes. Each task before it writes its first elements, and the one task
// after it reads the first of those.
class Limit : public StageOutput, public StageInput {
 public:
  Limit(Context& context, const Shape& elements, uint64_t count)
      : elements_(context, elements), count_(count) {}

  void Start(const TaskInput& task, BlockSink& out) override;
  void Add(ColumnBatch& batch) override;
  void Finish() override {}
  bool satisfied() const override { return left_ == 0; }

  Shape shape() const override { return elements_.shape(); }
  uint64_t Read(const TaskInput& task, const TakeBatch& take) override;

 private:
  // As many of the first `rows` as are still wanted.
  Buffer<uint32_t> Admit(uint64_t rows);

  Cargo elements_;
  const uint64_t count_;
  uint64_t left_ = 0;
  BlockSink* out_ = nullptr;
};

// A `limit` that ends a query lets each task print its first elements, since text is cheaper to
// carry than they are. The stage after it only picks the first lines.
std::shared_ptr<StageOutput> LimitOutput(std::shared_ptr<StageOutput> output, uint64_t count);
BlockStage FirstLines(uint64_t count);

}  // namespace quern
