#include "exec/stages/result_output.h"

#include <map>

#include "exec/stages/json_lines.h"

namespace quern {
namespace {

class ResultOutput : public StageOutput {
 public:
  ResultOutput(JsonLinesWriter write, std::optional<uint32_t> partition)
      : write_(std::move(write)), partition_(partition) {}

  void Start(const TaskInput& /*task*/, BlockSink& out) override {
    out_ = &out;
    open_.clear();
    held_ = 0;
  }

  void Add(ColumnBatch& batch) override {
    if (partition_) {
      std::map<uint32_t, Buffer<uint32_t>> rows;
      const Buffer<double>& numbers = batch.Column(*partition_).numbers;
      for (uint32_t row = 0; row < batch.size(); ++row) {
        rows[static_cast<uint32_t>(numbers[row])].push_back(row);
      }
      for (const auto& [partition, own] : rows) {
        ColumnBatch part = batch.Keep(own);
        Append(partition, part);
      }
    } else {
      Append(0, batch);
    }
    if (held_ >= kBlockBytes) Finish();
  }

  void Finish() override {
    for (auto& entry : std::exchange(open_, {})) out_->Put(std::move(entry.second));
    held_ = 0;
  }

 private:
  static constexpr size_t kBlockBytes = 512 << 10;

  void Append(uint32_t partition, ColumnBatch& batch) {
    Block& block = open_[partition];
    const size_t before = block.bytes.size();
    write_(batch, block.bytes);
    held_ += block.bytes.size() - before;
    block.rows += batch.size();
    block.partition = partition;
  }

  JsonLinesWriter write_;
  std::optional<uint32_t> partition_;
  BlockSink* out_ = nullptr;
  std::map<uint32_t, Block> open_;
  size_t held_ = 0;
};

}  // namespace

std::shared_ptr<StageOutput> MakeResultOutput(Context& context, const Shape& elements,
                                              std::optional<uint32_t> partition) {
  return std::make_shared<ResultOutput>(MakeJsonLinesWriter(context, elements), partition);
}

}  // namespace quern
