#include <absl/strings/match.h>
#include <absl/strings/str_replace.h>

#include <algorithm>

#include "base/error.h"
#include "files/file_sources.h"

namespace quern {
namespace {

// Whether two names differ only in letter case, spaces and underscores.
bool Resemble(std::string_view a, std::string_view b) {
  const auto bare = [](std::string_view name) {
    return absl::StrReplaceAll(name, {{" ", ""}, {"_", ""}});
  };
  return absl::EqualsIgnoreCase(bare(a), bare(b));
}

// A required name that is missing goes to the column that resembles it, if just one does.
CsvTable DetectTable(std::string_view head, const FileOptions& options) {
  CsvTable table = DetectCsv(head, options.csv);
  for (const std::string& name : options.required) {
    const auto resembles = std::bind_front(Resemble, name);
    if (std::ranges::count_if(table.columns, resembles) != 1) continue;
    *std::ranges::find_if(table.columns, resembles) = name;
  }
  table.format =
      std::make_unique<CsvFormat>(table.format->dialect(), table.format->header(), table.columns);
  return table;
}

class CsvSource final : public TextSource {
 public:
  CsvSource(Context& context, std::vector<InputFile> files, FileOptions options, const Usage& usage)
      : TextSource(context, std::move(files), std::move(options)), named_(NamesAllItReads(usage)) {
    shape_ = columns_.AddFields(
        usage, [this] { return AllColumns(); }, kAnything & ~kObjects, options_.file_field);
  }

 private:
  // A column of the file that the query reads.
  struct Link {
    uint32_t from;
    size_t to;
    bool as_text;
  };

  std::vector<std::string> AllColumns() const {
    std::vector<std::string> names;
    for (size_t file = 0; file < files_.files().size(); ++file) {
      files_.ForEachHead(file, [&](std::string_view head) {
        std::ranges::move(DetectTable(head, options_).columns, std::back_inserter(names));
      });
    }
    return names;
  }

  void ReadSplit(size_t split, const TakeBatch& take) override {
    bool first_file = split == 0;
    const auto recognise = [&](std::string_view head) {
      CsvTable table = DetectTable(head, options_);
      if (!table.columns.empty()) RequireColumns(options_.required, table.columns);
      if (std::exchange(first_file, false)) NoteSurprises(table);
      format_ = std::move(table.format);
      LinkColumns();
      return TextLayout{format_, table.header_end, /*quotes=*/true};
    };
    files_.Read(split, recognise, [&](const TextChunk& chunk) {
      rows_.Split(*format_, chunk.text);
      for (const auto& [source, reason] : rows_.faults()) Reject(chunk, source.data(), reason);
      if (rows_.totals() > 0) {
        environment_.counters["rows of totals skipped"] += static_cast<double>(rows_.totals());
      }
      return columns_.SendAll(rows_.size(), chunk.file, take, [&](size_t first, size_t count) {
        for (const Link& link : links_) Fill(link, first, count);
      });
    });
  }

  void NoteSurprises(const CsvTable& table) const {
    if (table.titles > 0) {
      environment_.notes.push_back(fmt::format("Skipped {} above the header {}.",
                                               table.titles == 1 ? "a title" : "titles",
                                               ListColumns(table.columns)));
    }
    if (!named_ || files_.files().size() > 1) return;
    for (const std::string& name : columns_.names()) {
      if (table.columns.empty() || std::ranges::count(table.columns, name) > 0) continue;
      environment_.notes.push_back(
          fmt::format("{} has no column '{}', so it is undefined. The columns are {}.",
                      files_.files()[0].name, Excerpt(name), ListColumns(table.columns)));
    }
  }

  bool IsText(const std::string& name) const {
    return options_.all_text || std::ranges::count(options_.text_columns, name) > 0;
  }

  void LinkColumns() {
    links_.clear();
    for (uint32_t from = 0; const std::string& name : format_->columns()) {
      if (const std::optional<size_t> to = columns_.Find(name)) {
        links_.push_back({from, *to, IsText(name)});
      }
      ++from;
    }
  }

  void Fill(const Link link, size_t first, size_t count) {
    ColumnBuilder& column = columns_[link.to];
    const CsvDialect& dialect = format_->dialect();
    for (size_t row = 0; row < count; ++row) {
      Field cell{.kind = Field::Kind::kString, .text = rows_.Cell(first + row, link.from)};
      if (cell.text.empty()) continue;
      if (!link.as_text) dialect.Type(link.from, cell);
      if (cell.is(Field::Kind::kString)) {
        column.SetString(row, cell.text);
      } else if (cell.is(Field::Kind::kNumber)) {
        column.SetNumber(row, cell.number);
      } else {
        column.SetBool(row, cell.is(Field::Kind::kTrue));
      }
    }
  }

  const bool named_;  // Whether the script names the columns that it reads.
  std::shared_ptr<CsvFormat> format_;
  std::vector<Link> links_;
  CsvRows rows_;
};

}  // namespace

std::shared_ptr<SourceInput> MakeCsvSource(Context& context, std::vector<InputFile> files,
                                           FileOptions options, const Usage& usage) {
  if (options.format == "tsv" && !options.csv.separator) options.csv.separator = '\t';
  if (!options.required.empty()) {
    options.csv.score = [required = options.required](std::span<const Field> cells) {
      const auto found = [&](const std::string& name) {
        return std::ranges::any_of(cells, std::bind_front(Resemble, name), &Field::name);
      };
      return static_cast<int>(std::ranges::count_if(required, found));
    };
  }
  return std::make_shared<CsvSource>(context, std::move(files), std::move(options), usage);
}

}  // namespace quern
