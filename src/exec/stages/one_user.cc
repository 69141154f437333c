#include "exec/stages/one_user.h"

#include "base/error.h"
#include "exec/columns/kernels.h"

namespace quern {
namespace {

class OneUser : public SourceInput {
 public:
  OneUser(std::shared_ptr<SourceInput> all, uint32_t column, uint32_t code)
      : all_(std::move(all)), column_(column), code_(code) {}

  Shape shape() const override { return all_->shape(); }
  std::vector<uint64_t> SplitRows() const override { return all_->SplitRows(); }
  std::string Fingerprint() const override { return all_->Fingerprint(); }
  std::string Describe() const override { return all_->Describe() + ", for one user"; }

  uint64_t Read(const TaskInput& task, const TakeBatch& take) override {
    return all_->Read(task, [&](ColumnBatch batch) {
      return batch.size() == 0 || take(batch.Keep(FindCode(batch.Column(column_).codes, code_)));
    });
  }

 private:
  std::shared_ptr<SourceInput> all_;
  uint32_t column_;
  uint32_t code_;
};

}  // namespace

std::shared_ptr<SourceInput> NarrowToUser(const Context& context, const Source& source,
                                          std::shared_ptr<SourceInput> all, const std::string& id) {
  if (!source.stored()) {
    throw Error(ErrorCode::kUsage, "--user needs Events or People, and quern.{} has no users",
                source.name);
  }
  const std::optional<uint32_t> entry = context.snapshot().users().Find(id);
  if (!entry) {
    throw Error(ErrorCode::kUsage,
                "the store has no user '{}'. A user whose ids were merged goes by the distinct_id "
                "that queries show. To name a column of --data, use --user-column",
                id);
  }
  const uint32_t column = context.projector().Member(all->shape(), "distinct_id").column;
  return std::make_shared<OneUser>(std::move(all), column, kFirstEntry + *entry);
}

}  // namespace quern
