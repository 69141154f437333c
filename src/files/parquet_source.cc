#include <algorithm>

#include "base/error.h"
#include "base/json.h"
#include "cloud/any_file_system.h"
#include "files/file_sources.h"
#include "formats/parquet.h"

namespace quern {
namespace {

using Type = ParquetField::Type;

// Keeps a file mapped, and names it in errors.
class OpenParquet {
 public:
  explicit OpenParquet(const InputFile& file)
      : name_(file.name), bytes_(AnyFileSystem().MapLazily(file.path)) {
    const auto fetch = [this](std::string_view part) { bytes_->Fetch(part, {}); };
    Naming([&] { reader_ = ReadParquet(bytes_->bytes(), fetch); });
  }

  const ParquetReader* operator->() const { return reader_.get(); }

  void Naming(const std::function<void()>& work) const {
    try {
      work();
    } catch (const Error& error) {
      if (error.code() != ErrorCode::kBadInput) throw;
      throw Error(ErrorCode::kBadInput, "{}: {}", name_, error.what());
    }
  }

 private:
  std::string name_;
  std::unique_ptr<MappedFile> bytes_;
  std::unique_ptr<ParquetReader> reader_;
};

void Fill(Type type, const ParquetColumn& from, size_t rows, ColumnBuilder& to) {
  const auto each = [&](auto set) {
    for (size_t row = 0; row < rows; ++row) from.null(row) ? to.SetCode(row, kNullCode) : set(row);
  };
  switch (type) {
    case Type::kBool:
      return each([&](size_t row) { to.SetBool(row, from.integers[row] != 0); });
    case Type::kInteger:
      return each([&](size_t row) { to.SetInteger(row, from.integers[row]); });
    case Type::kUnsigned:
      return each(
          [&](size_t row) { to.SetInteger(row, static_cast<uint64_t>(from.integers[row])); });
    case Type::kTime:
      return each([&](size_t row) {
        const int64_t milliseconds = from.integers[row] / 1000 - (from.integers[row] % 1000 < 0);
        to.SetNumber(row, static_cast<double>(milliseconds), kDateCode);
      });
    case Type::kNumber:
      return each([&](size_t row) { to.SetNumber(row, from.numbers[row]); });
    case Type::kJson:
      return each([&](size_t row) {
        const std::string_view text = Trim(from.text(row));
        const bool nested = text.starts_with('{') || text.starts_with('[');
        to.Set(row, nested ? Value::Json(text) : ParseJson(text));
      });
    case Type::kText:
      Buffer<uint32_t> codes(from.texts.size(), kUndefinedCode);
      return each([&](size_t row) {
        uint32_t& code = codes[from.entry(row)];
        if (code == kUndefinedCode) code = to.CodeOf(from.text(row));
        to.SetCode(row, code);
      });
  }
}

// A split is some row groups in a row.
class ParquetSource final : public SourceInput {
 public:
  ParquetSource(Context& context, std::vector<InputFile> files, const FileOptions& options,
                const Usage& usage)
      : files_(std::move(files)), columns_(context) {
    std::erase_if(files_, [](const InputFile& file) { return file.size == 0; });
    std::vector<Group> groups;
    std::vector<std::string> names;
    uint64_t total = 0;
    std::vector<std::vector<std::string>> file_names(files_.size());
    std::vector<std::vector<uint64_t>> file_groups(files_.size());
    VisitFiles(files_, [&](size_t file) {
      const OpenParquet parquet(files_[file]);
      for (const ParquetField& field : parquet->fields()) file_names[file].push_back(field.name);
      parquet.Naming([&] { RequireColumns(options.required, file_names[file]); });
      file_groups[file] = parquet->groups();
    });
    for (uint32_t file = 0; file < files_.size(); ++file) {
      names.insert(names.end(), file_names[file].begin(), file_names[file].end());
      for (uint32_t group = 0; const uint64_t rows : file_groups[file]) {
        groups.push_back({file, group++, rows});
        total += rows;
      }
    }
    shape_ = columns_.AddFields(usage, [&] { return names; }, kAnything, options.file_field);
    const uint64_t wanted = context.environment().split_rows;
    const uint64_t target =
        wanted != 0 ? wanted : std::clamp<uint64_t>(total / 16, 1 << 16, 1 << 21);
    for (const Group& group : groups) {
      if (rows_.back() >= target) {
        splits_.emplace_back();
        rows_.emplace_back();
      }
      splits_.back().push_back(group);
      rows_.back() += group.rows;
    }
  }

  Shape shape() const override { return shape_; }
  std::vector<uint64_t> SplitRows() const override { return rows_; }
  std::string Fingerprint() const override { return FingerprintOf(files_); }
  std::string Describe() const override { return DescribeFiles(files_) + " as parquet"; }

  uint64_t Read(const TaskInput& task, const TakeBatch& take) override {
    columns_.TakeCount();
    std::optional<OpenParquet> parquet;
    uint32_t open = UINT32_MAX;
    for (const Group& group : splits_[task.index]) {
      if (std::exchange(open, group.file) != group.file) parquet.emplace(files_[group.file]);
      if (!ReadGroup(*parquet, group, take)) break;
    }
    return columns_.TakeCount();
  }

 private:
  struct Group {
    uint32_t file;
    uint32_t index;
    uint64_t rows;
  };

  bool ReadGroup(const OpenParquet& parquet, const Group& group, const TakeBatch& take) {
    const std::vector<ParquetField>& fields = parquet->fields();
    Buffer<uint32_t> from;
    std::vector<size_t> to;
    for (uint32_t field = 0; field < fields.size(); ++field) {
      if (const std::optional<size_t> column = columns_.Find(fields[field].name)) {
        from.push_back(field);
        to.push_back(*column);
      }
    }
    bool going = true;
    const auto send = [&](std::span<const ParquetColumn> read, size_t rows) {
      columns_.Start(rows);
      for (size_t i = 0; i < read.size(); ++i) {
        Fill(fields[from[i]].type, read[i], rows, columns_[to[i]]);
      }
      return going = columns_.Send(rows, files_[group.file].name, take);
    };
    parquet.Naming([&] { parquet->Read(group.index, from, columns_.batch_rows(), send); });
    return going;
  }

  std::vector<InputFile> files_;
  RecordColumns columns_;
  Shape shape_;
  std::vector<std::vector<Group>> splits_ = {{}};
  std::vector<uint64_t> rows_ = {0};
};

}  // namespace

std::shared_ptr<SourceInput> MakeParquetSource(Context& context, std::vector<InputFile> files,
                                               FileOptions options, const Usage& usage) {
  return std::make_shared<ParquetSource>(context, std::move(files), options, usage);
}

}  // namespace quern
