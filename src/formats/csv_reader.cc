#include "formats/csv_reader.h"

#include <absl/strings/match.h>
#include <absl/strings/str_split.h>
#include <absl/strings/strip.h>

#include <algorithm>
#include <utility>

#include "base/error.h"
#include "base/short_text.h"
#include "formats/json_cell.h"

namespace quern {

namespace {

// Whether a row of several lines would also do as that many rows, if its quotes were just text.
bool IsRowsOfTabs(std::string_view source, size_t columns) {
  const std::vector<std::string_view> lines = absl::StrSplit(source, '\n', absl::SkipWhitespace());
  return lines.size() > 1 && std::ranges::all_of(lines, [&](std::string_view line) {
           return std::cmp_equal(std::ranges::count(line, '\t') + 1, columns);
         });
}

}  // namespace

size_t CsvFormat::Cut(std::string_view text, bool last) {
  return last ? text.size() : LastCsvRowEnd(text, dialect_.separator);
}

void CsvFormat::Parse(std::string_view chunk, RecordSink& sink) const {
  CsvRows rows;
  rows.Split(*this, chunk);
  Record record{std::vector<Field>(columns_.size())};
  std::vector<JsonCell> json(columns_.size());
  for (size_t column = 0; column < columns_.size(); ++column) {
    record.fields[column].name = columns_[column];
  }
  auto fault = rows.faults().begin();
  for (size_t row = 0;; ++row) {
    record.source = row < rows.size() ? rows.source(row) : chunk.substr(chunk.size());
    for (; fault != rows.faults().end() && fault->source.data() < record.source.data(); ++fault) {
      if (!sink.Reject(fault->source, fault->reason)) return;
    }
    if (row == rows.size()) return;
    for (uint32_t column = 0; Field& field : record.fields) {
      const std::string_view text = field.text = rows.Cell(row, column);
      dialect_.Type(column, field);
      if (text.starts_with('{') || text.starts_with('[')) json[column].Type(field);
      ++column;
    }
    if (!sink.Offer(record)) return;
  }
}

bool CsvRows::IsHeader(uint32_t first) const {
  for (const std::string& name : format_->header()) {
    if (!SameText(cells_.Cell(first++), name)) return false;
  }
  return !format_->header().empty();
}

// A spreadsheet's has its label, some sums, and nothing in the columns of text.
bool CsvRows::IsTotal(uint32_t first) const {
  const std::string_view label = absl::StripSuffix(Trim(cells_.Cell(first)), ":");
  const auto spells = [&](std::string_view word) { return absl::EqualsIgnoreCase(label, word); };
  if (!spells("total") && !spells("totals") && !spells("grand total")) return false;
  bool blanks = false;
  for (uint32_t column = 1; column < format_->columns().size(); ++column) {
    Field cell{.text = cells_.Cell(first + column)};
    format_->dialect().Type(column, cell);
    blanks |= cell.nullish();
    if (!cell.nullish() && !cell.is(Field::Kind::kNumber)) return false;
  }
  return blanks && !format_->header().empty();
}

void CsvRows::Split(const CsvFormat& format, std::string_view chunk) {
  format_ = &format;
  cells_.Split(chunk, format.dialect());
  faults_.clear();
  totals_ = 0;
  kept_.resize(cells_.rows());
  firsts_.resize(cells_.rows());
  const bool utf8 = IsUtf8(chunk);
  const size_t columns = format.columns().size();
  const size_t whole_rows = cells_.rows() - (cells_.open_quote() ? 1 : 0);
  const std::string_view first_name =
      format.header().empty() ? std::string_view() : format.header()[0];
  // Many programs write tabs with no quoting, so a cell may just happen to start with a quote.
  const bool doubtful = format.dialect().separator == '\t' && columns > 1 &&
                        chunk.find('"') != std::string_view::npos;
  size_t count = 0;
  for (size_t row = 0; row < whole_rows; ++row) {
    const uint32_t first = cells_.first_cell(row);
    const uint32_t width = cells_.width(row);
    const std::string_view cell = cells_.Cell(first);
    const bool filled = !cell.empty() && static_cast<uint8_t>(cell[0]) > ' ';
    if (!filled && cells_.FilledWidth(row) == 0) continue;
    if (!utf8 && !IsUtf8(cells_.source(row))) {
      faults_.push_back({cells_.source(row), std::string(kNotUtf8)});
    } else if (doubtful && cells_.source(row).find('\n') < cells_.source(row).size() - 1 &&
               IsRowsOfTabs(cells_.source(row), columns)) {
      faults_.push_back({cells_.source(row),
                         "a cell starts with a quote that takes in whole rows after it; write "
                         "that cell in quotes, with its own quotes doubled"});
    } else if (width != columns && (width < columns || cells_.FilledWidth(row) > columns)) {
      faults_.push_back(
          {cells_.source(row), fmt::format("the row has {} cells, but the {} has {}",
                                           width < columns ? width : cells_.FilledWidth(row),
                                           format.header().empty() ? "table" : "header", columns)});
    } else if (filled && (cell[0] == 'T' || cell[0] == 'G') && cell.size() <= 12 &&
               IsTotal(first)) {
      ++totals_;
    } else if (!SameText(cell, first_name) || !IsHeader(first)) {
      kept_[count] = row;
      firsts_[count++] = first;
    }
  }
  firsts_.resize(count);
  if (cells_.open_quote()) {
    faults_.push_back({cells_.source(whole_rows), "a quote is never closed"});
  }
}

}  // namespace quern
