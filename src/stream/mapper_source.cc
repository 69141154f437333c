#include "stream/mapper_source.h"

#include <optional>

#include "files/text_files.h"
#include "stream/stream_job.h"

namespace quern {
namespace {

// A row stands for this many bytes in the estimates that progress is shown by.
constexpr uint64_t kBytesPerRow = 100;

TextFiles OpenFiles(const Value& options, const TaskEnvironment& environment) {
  std::vector<std::string> patterns;
  const Value paths = options.Member("paths");
  for (const Value& path : paths.items()) patterns.push_back(path.text());
  const bool split = options.Member("split").boolean();
  return TextFiles(FindFiles(patterns, environment),
                   {.split_bytes = static_cast<uint64_t>(options.Member("splitSize").number()),
                    .divisible = [split](std::string_view /*head*/) { return split; }});
}

// Ends each line with \n, and none with \r\n.
std::string_view PlainLines(std::string_view text, std::string& buffer) {
  if (text.ends_with('\n') && text.find('\r') == std::string_view::npos) return text;
  buffer.clear();
  ForEachLine(text, [&](std::string_view line) { buffer.append(line) += '\n'; });
  return buffer;
}

class MapperSource : public SourceInput {
 public:
  MapperSource(Context& context, const Value& options)
      : environment_(context.environment()),
        job_(options, environment_),
        files_(OpenFiles(options, environment_)),
        chunks_(context) {}

  Shape shape() const override { return chunks_.shape(); }
  std::string Fingerprint() const override { return FingerprintOf(files_.files()); }
  std::string Describe() const override { return DescribeFiles(files_.files()); }

  std::vector<uint64_t> SplitRows() const override {
    std::vector<uint64_t> rows = files_.SplitBytes();
    for (uint64_t& count : rows) count = count / kBytesPerRow + 1;
    return rows;
  }

  uint64_t Read(const TaskInput& task, const TakeBatch& take) override {
    std::optional<RunningCommand> mapper;
    std::string file;
    std::string buffer;
    uint64_t lines = 0;
    files_.ReadLines(task.index, [&](const TextChunk& chunk) {
      if (!mapper || chunk.file != file) {
        if (mapper) mapper->Finish();
        file = chunk.file;
        mapper.emplace(job_.Mapper(task.index, file), environment_,
                       [&](std::string_view output) { take(chunks_.Pack(output)); });
      }
      const std::string_view input = PlainLines(chunk.text, buffer);
      lines += CountLineEnds(input);
      mapper->Write(input);
      return true;
    });
    if (mapper) mapper->Finish();
    return lines;
  }

 private:
  const TaskEnvironment& environment_;
  const StreamJob job_;
  const TextFiles files_;
  const LineChunks chunks_;
};

}  // namespace

std::shared_ptr<SourceInput> MakeMapperSource(Context& context, const Value& options,
                                              const Usage& /*usage*/) {
  return std::make_shared<MapperSource>(context, options);
}

}  // namespace quern
