#include "exec/stages/combiner.h"

namespace quern {
namespace {

class Combiner : public Operator {
 public:
  explicit Combiner(std::shared_ptr<Shuffle> groups)
      : groups_(std::move(groups)), gauge_(groups_->context()) {}

  void Start(const TaskInput& /*task*/) override {
    groups_->Clear(Verdicts());
    gauge_.Start();
  }

  bool Add(ColumnBatch& batch, const TakeBatch& next) override {
    groups_->Hold(batch);
    if (!gauge_.Full()) return true;
    const bool wanted = Finish(next);
    gauge_.Emptied();
    return wanted;
  }

  bool Finish(const TakeBatch& next) override {
    const Buffer<uint32_t> entries = groups_->Entries();
    const Buffer<uint64_t> weights = groups_->Weights();
    for (Indexes rest = entries; !rest.empty();) {
      if (!next(groups_->Rows(groups_->TakeBatchOf(rest, weights)))) return false;
    }
    groups_->Clear(Verdicts());
    return true;
  }

 private:
  std::shared_ptr<Shuffle> groups_;
  MemoryGauge gauge_;
};

}  // namespace

std::shared_ptr<Operator> MakeCombiner(std::shared_ptr<Shuffle> groups) {
  return std::make_shared<Combiner>(std::move(groups));
}

}  // namespace quern
