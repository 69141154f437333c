#include "stream/extension.h"

#include <simdjson.h>

#include "base/error.h"
#include "files/text_files.h"
#include "stream/line_shuffle.h"
#include "stream/mapper_source.h"

namespace quern {
namespace {

// Writes lines as the result, with a part for each task.
class TextOutput : public StageOutput {
 public:
  explicit TextOutput(LineChunks chunks) : chunks_(std::move(chunks)) {}

  void Start(const TaskInput& task, BlockSink& out) override {
    out_ = &out;
    block_ = {.partition = task.index};
  }

  void Add(ColumnBatch& batch) override {
    if (block_.bytes.size() >= kBlockBytes) Finish();
    block_.bytes += chunks_.Unpack(batch);
  }

  // A task with no lines still has its part.
  void Finish() override {
    block_.rows = CountLineEnds(block_.bytes);
    out_->Put(std::exchange(block_, {.partition = block_.partition}));
  }

 private:
  static constexpr size_t kBlockBytes = 128 << 10;

  const LineChunks chunks_;
  BlockSink* out_ = nullptr;
  Block block_;
};

// Turns lines into {key, value}.
void AddRecords(Context& context, const KeyFields& fields, const LineChunks& chunks,
                PipelineBuilder& pipeline) {
  const Shape key = context.NewColumn(kStrings | kLooseStrings | kVaried);
  const Shape value = context.NewColumn(kStrings | kLooseStrings | kVaried);
  const auto split = [=](ColumnBatch& batch) {
    std::vector<Value> keys;
    std::vector<Value> values;
    ForEachLine(chunks.Unpack(batch), [&](std::string_view line) {
      if (!simdjson::validate_utf8(line)) {
        throw Error(ErrorCode::kBadInput,
                    "a line of the job's output is not UTF-8, so it can be written only as plain "
                    "text. Convert it with iconv in the last command");
      }
      const size_t size = fields.KeySize(line);
      keys.push_back(Value::String(line.substr(0, size)));
      values.push_back(size == line.size()
                           ? Value::Null()
                           : Value::String(line.substr(size + fields.separator.size())));
    });
    batch = ColumnBatch(keys.size());
    batch.Set(key.column, Vector::Of(std::move(keys)));
    batch.Set(value.column, Vector::Of(std::move(values)));
  };
  pipeline.Add(split, Shape::Object({{"key", key}, {"value", value}}));
}

void BuildStream(Context& context, const Step& step, StageBuilder& builder) {
  const StreamJob job(step.options, context.environment());
  const LineChunks chunks(builder.pipeline().shape());
  if (!job.map_only()) {
    const auto shuffle = std::make_shared<LineShuffle>(context.environment(), job, chunks);
    builder.EndStage(shuffle);
    builder.StartStage("reduce", shuffle);
  }
  if (step.options.Member("text").boolean() && builder.last_step()) {
    builder.EndStage(std::make_shared<TextOutput>(chunks));
  } else {
    AddRecords(context, job.fields, chunks, builder.pipeline());
  }
}

}  // namespace

void AddStreaming(Extensions& extensions) {
  extensions.sources["stream"] = MakeMapperSource;
  extensions.steps["shuffle"] = BuildStream;
}

}  // namespace quern
