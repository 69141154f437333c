#include "formats/csv_reader.h"

#include <simdjson.h>

#include <algorithm>
#include <deque>
#include <map>
#include <set>

#include "base/error.h"
#include "formats/cell_text.h"

namespace quern {
namespace {

constexpr size_t kNone = std::string_view::npos;
constexpr int kMostTitleLines = 50;

struct Dialect {
  char separator = ',';
  char line_end = '\n';
  bool padded = false;  // Whether spaces beside a separator are only for looks.
  DecimalMark decimal_mark = DecimalMark::kPoint;

  // A quote inside a cell, as in 12" pizza, is an ordinary character.
  bool OpensQuote(std::string_view text, size_t at) const {
    while (at > 0 && text[at - 1] == ' ') --at;
    return at == 0 || text[at - 1] == separator || text[at - 1] == line_end;
  }
};

// The position of the quote that closes the one at `at`, or kNone.
size_t ClosingQuote(std::string_view text, size_t at) {
  do {
    at = text.find('"', at + 1);
  } while (at != kNone && at + 1 < text.size() && text[at + 1] == '"' && ++at != 0);
  return at;
}

// Splits rows into untyped cells.
class RowSplitter {
 public:
  RowSplitter(std::string_view text, const Dialect& dialect) : text_(text), dialect_(dialect) {}

  bool done() const { return at_ >= text_.size(); }
  size_t position() const { return std::min(at_, text_.size()); }

  // Returns false if a quote is never closed.
  bool Next(std::vector<Field>& cells) {
    cells.clear();
    unescaped_.clear();
    do {
      size_t start = at_;
      while (start < text_.size() && text_[start] == ' ') ++start;
      if (start < text_.size() && text_[start] == '"') {
        const size_t close = ClosingQuote(text_, start);
        if (close == kNone) at_ = text_.size();
        if (close == kNone) return false;
        at_ = close + 1;
        cells.push_back({.text = Unquote(text_.substr(start + 1, close - start - 1), Plain())});
      } else {
        cells.push_back({.text = Plain()});
      }
    } while (at_++ < text_.size() && text_[at_ - 1] == dialect_.separator);
    return true;
  }

 private:
  std::string_view Plain() {
    const size_t start = at_;
    while (at_ < text_.size() && text_[at_] != dialect_.separator &&
           text_[at_] != dialect_.line_end) {
      ++at_;
    }
    std::string_view cell = text_.substr(start, at_ - start);
    while (cell.ends_with('\r')) cell.remove_suffix(1);
    return dialect_.padded ? Trim(cell) : cell;
  }

  // `after` is what follows the closing quote. Spreadsheets keep it as part of the cell.
  std::string_view Unquote(std::string_view quoted, std::string_view after) {
    if (Trim(after).empty()) after = {};
    if (after.empty() && quoted.find_first_of("\"\r") == kNone) return quoted;
    std::string& cell = unescaped_.emplace_back();
    for (size_t i = 0; i < quoted.size(); ++i) {
      if (quoted[i] == '"' || quoted.substr(i).starts_with("\r\n")) ++i;
      cell += quoted[i];
    }
    return cell += after;
  }

  const std::string_view text_;
  const Dialect dialect_;
  size_t at_ = 0;
  std::deque<std::string> unescaped_;
};

class Csv final : public TextFormat {
 public:
  Csv(const Dialect& dialect, std::vector<std::string> header, std::vector<std::string> columns)
      : dialect_(dialect), header_(std::move(header)), columns_(std::move(columns)) {}

  size_t Cut(std::string_view text, bool last) override {
    if (last) return text.size();
    size_t cut = 0;
    for (size_t at = 0; at < text.size();) {
      size_t open = text.find('"', at);
      while (open != kNone && !dialect_.OpensQuote(text, open)) open = text.find('"', open + 1);
      const size_t line_end = text.substr(at, open - at).rfind(dialect_.line_end);
      if (line_end != kNone) cut = at + line_end + 1;
      at = open == kNone ? kNone : ClosingQuote(text, open);
      if (at != kNone) ++at;
    }
    return cut;
  }

  void Parse(std::string_view chunk, RecordSink& sink) const override {
    const bool utf8 = simdjson::validate_utf8(chunk);
    Record record;
    for (RowSplitter rows(chunk, dialect_); !rows.done();) {
      const size_t start = rows.position();
      try {
        if (!rows.Next(record.fields)) throw Error(ErrorCode::kBadInput, "a quote is never closed");
        if (!utf8 && !simdjson::validate_utf8(chunk.substr(start, rows.position() - start))) {
          ThrowNotUtf8();
        }
        if (Complete(record.fields)) sink.Add(record);
      } catch (const Error& error) {
        if (error.code() != ErrorCode::kBadInput) throw;
        if (!sink.Reject(chunk.data() + start, error.what())) return;
      }
    }
  }

 private:
  // Gives the cells names and types. Returns false for an empty row or another copy of the header.
  bool Complete(std::vector<Field>& cells) const {
    const auto blank = [](const Field& cell) { return Trim(cell.text).empty(); };
    if (std::ranges::all_of(cells, blank)) return false;
    while (cells.size() > columns_.size() && blank(cells.back())) cells.pop_back();
    if (cells.size() != columns_.size()) {
      throw Error(ErrorCode::kBadInput, "the row has {} cells, but the header has {}", cells.size(),
                  columns_.size());
    }
    if (std::ranges::equal(cells, header_, {}, &Field::text)) return false;
    for (size_t i = 0; i < cells.size(); ++i) {
      cells[i].name = columns_[i];
      TypeCell(dialect_.decimal_mark, cells[i]);
    }
    return true;
  }

  const Dialect dialect_;
  const std::vector<std::string> header_;  // As it was written.
  const std::vector<std::string> columns_;
};

// By what most numbers in `rows` show. Files with a decimal comma have another separator.
DecimalMark DetectDecimalMark(std::string_view rows, const Dialect& dialect) {
  if (dialect.separator == ',') return DecimalMark::kPoint;
  std::map<DecimalMark, size_t> votes;
  std::vector<Field> cells;
  for (RowSplitter splitter(rows, dialect); !splitter.done() && splitter.Next(cells);) {
    for (const Field& cell : cells) ++votes[MarkOf(Trim(cell.text))];
  }
  if (votes[DecimalMark::kComma] > votes[DecimalMark::kPoint]) return DecimalMark::kComma;
  const bool open = votes[DecimalMark::kPoint] == 0 && dialect.separator == ';';
  return open ? DecimalMark::kEither : DecimalMark::kPoint;
}

std::vector<std::string> ColumnNames(std::span<const std::string> header) {
  std::vector<std::string> names;
  std::set<std::string> taken;
  for (const std::string& cell : header) {
    if (!simdjson::validate_utf8(cell)) ThrowNotUtf8();
    const std::string base =
        Trim(cell).empty() ? fmt::format("column_{}", names.size() + 1) : std::string(Trim(cell));
    std::string name = base;
    for (int copy = 2; !taken.insert(name).second; ++copy) name = fmt::format("{}_{}", base, copy);
    names.push_back(std::move(name));
  }
  return names;
}

}  // namespace

CsvTable DetectCsv(std::string_view head, const std::function<int(std::span<const Field>)>& score) {
  const char line_end = head.find('\n') == kNone && head.find('\r') != kNone ? '\r' : '\n';
  std::tuple<int, int, size_t> best = {-1, 0, 0};
  Dialect dialect;
  std::vector<std::string> header;
  size_t header_end = 0;
  std::vector<Field> cells;
  for (const char separator : {',', ';', '\t', '|'}) {
    RowSplitter rows(head, {separator, line_end});
    for (int line = 0; line < kMostTitleLines && !rows.done() && rows.Next(cells); ++line) {
      while (!cells.empty() && Trim(cells.back().text).empty()) cells.pop_back();
      for (Field& cell : cells) cell.name = Trim(cell.text);
      const std::tuple merit(score(cells), cells.size() > 1 ? -line : -kMostTitleLines,
                             cells.size());
      if (merit <= best) continue;
      best = merit;
      const auto padded = [](const Field& cell) { return cell.name != cell.text; };
      dialect = {separator, line_end,
                 2 * std::ranges::count_if(cells, padded) >= std::ssize(cells)};
      header.clear();
      for (const Field& cell : cells) header.emplace_back(dialect.padded ? cell.name : cell.text);
      header_end = rows.position();
    }
  }
  dialect.decimal_mark = DetectDecimalMark(head.substr(header_end), dialect);
  std::vector<std::string> columns = ColumnNames(header);
  return {std::make_unique<Csv>(dialect, std::move(header), columns), columns, header_end};
}

}  // namespace quern
