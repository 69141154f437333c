#include "files/file_sources.h"

#include <algorithm>

#include "base/error.h"

namespace quern {
namespace {

class LineSource final : public TextSource {
 public:
  LineSource(Context& context, std::vector<InputFile> files, FileOptions options)
      : TextSource(context, std::move(files), std::move(options)) {
    shape_ = columns_.Add(kStrings | kLooseStrings | kVaried);
    if (!options_.file_field) return;
    shape_ = Shape::Object({{"line", shape_}, {*options_.file_field, columns_.AddFileName()}});
  }

 private:
  void ReadSplit(size_t split, const TakeBatch& take) override {
    std::vector<std::string_view> lines;
    files_.ReadLines(split, [&](const TextChunk& chunk) {
      const bool utf8 = IsUtf8(chunk.text);
      lines.clear();
      ForEachLine(chunk.text, [&](std::string_view line) {
        if (!utf8 && !IsUtf8(line)) return Reject(chunk, line.data(), kNotUtf8);
        lines.push_back(line);
      });
      return columns_.SendAll(lines.size(), chunk.file, take, [&](size_t first, size_t rows) {
        for (size_t row = 0; row < rows; ++row) columns_[0].SetString(row, lines[first + row]);
      });
    });
  }
};

}  // namespace

TextSource::TextSource(Context& context, std::vector<InputFile> files, FileOptions options)
    : environment_(context.environment()),
      options_(std::move(options)),
      files_(std::move(files), options_.text),
      columns_(context) {}

std::vector<uint64_t> TextSource::SplitRows() const {
  constexpr uint64_t kUsualRowBytes = 100;
  std::vector<uint64_t> rows = files_.SplitBytes();
  for (uint64_t& size : rows) size = 1 + size / kUsualRowBytes;
  return rows;
}

std::string TextSource::Describe() const {
  return fmt::format("{} as {}", DescribeFiles(files_.files()), options_.format);
}

uint64_t TextSource::Read(const TaskInput& task, const TakeBatch& take) {
  skipped_ = 0;
  columns_.TakeCount();
  ReadSplit(task.index, take);
  if (skipped_ > 0) environment_.counters["bad rows skipped"] += static_cast<double>(skipped_);
  return columns_.TakeCount();
}

void TextSource::Reject(const TextChunk& chunk, const char* where, std::string_view reason) {
  if (options_.skip_bad_rows) {
    ++skipped_;
  } else if (options_.from_command) {
    chunk.Fail(where, fmt::format("{}\nTo leave out such rows, add --skip-bad-rows.", reason));
  } else {
    const std::string_view cause =
        reason != kNotUtf8 ? reason
                           : "the text is not UTF-8. Save it as UTF-8, or name its encoding, as in "
                             "{encoding: \"windows-1252\"}";
    chunk.Fail(where, fmt::format("{}\nTo leave out such rows, add {{skipBadRows: true}}.", cause));
  }
}

std::shared_ptr<SourceInput> MakeLineSource(Context& context, std::vector<InputFile> files,
                                            FileOptions options, const Usage& /*usage*/) {
  return std::make_shared<LineSource>(context, std::move(files), std::move(options));
}

void RequireColumns(std::span<const std::string> required, std::span<const std::string> columns) {
  for (const std::string& name : required) {
    if (std::ranges::count(columns, name) > 0) continue;
    throw Error(ErrorCode::kBadInput, "there is no column '{}'. The columns are {}", Excerpt(name),
                ListColumns(columns));
  }
}

std::string ListColumns(std::span<const std::string> columns) {
  constexpr size_t kMostListed = 40;
  std::string text;
  for (const std::string& name : columns.first(std::min(columns.size(), kMostListed))) {
    text += fmt::format("{}'{}'", text.empty() ? "" : ", ", Excerpt(name));
  }
  return columns.size() > kMostListed ? text + " and more" : text;
}

}  // namespace quern
