// Tells the dialect and the header of a table from its start. See DetectCsv in csv_reader.h.
#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "base/error.h"
#include "formats/column_names.h"
#include "formats/csv_reader.h"

namespace quern {
namespace {

constexpr size_t kNone = std::string_view::npos;
constexpr size_t kMostTitleLines = 50;
constexpr size_t kSampleLines = 150;
constexpr size_t kEnoughVotes = 1000;
constexpr size_t kCurrencySampleBytes = 256 << 10;

// A row that is not empty, under one separator.
struct SampleRow {
  size_t row;
  uint32_t width;
  uint32_t filled_width;
  uint32_t filled_cells = 0;
  uint32_t numbers = 0;
};

struct Candidate {
  // The caller's score; whether the rows below bear it out; whether it has several columns; how
  // high it is, if nothing bears it out; the rows that fit; its width.
  std::tuple<int, bool, bool, int, size_t, size_t> merit = {-1, false, false, 0, 0, 0};
  CsvDialect dialect;
  std::vector<std::string> cells;
  size_t end = 0;
  size_t titles = 0;
};

// Enough whole rows to judge by.
std::string_view Sample(std::string_view head, const CsvDialect& dialect) {
  size_t size = 0;
  for (size_t line = 0; line < kSampleLines; ++line) {
    size = head.find('\n', size);
    if (size++ == kNone) return head;
  }
  size = LastCsvRowEnd(head.substr(0, size), dialect.separator);
  return size == 0 ? head : head.substr(0, size);
}

std::vector<SampleRow> Measure(const CsvCells& cells) {
  std::vector<SampleRow> rows;
  for (size_t row = 0; row < cells.rows(); ++row) {
    SampleRow sample{row, cells.width(row), cells.FilledWidth(row)};
    for (uint32_t i = 0; i < sample.filled_width; ++i) {
      Field field{.text = Trim(cells.Cell(cells.first_cell(row) + i))};
      TypeCell(DecimalMark::kEither, field);
      sample.filled_cells += field.nullish() ? 0 : 1;
      sample.numbers += field.is(Field::Kind::kNumber) ? 1 : 0;
    }
    if (sample.filled_width > 0) rows.push_back(sample);
  }
  return rows;
}

// Whether the rows above rows[at] can be titles: they are much shorter than it, or set apart.
bool FollowsTitles(std::span<const SampleRow> rows, size_t at) {
  const SampleRow& header = rows[at];
  if (header.numbers == header.filled_cells) return false;
  const bool apart = at > 0 && rows[at - 1].row + 1 < header.row;
  return std::ranges::all_of(rows.first(at), [&](const SampleRow& title) {
    const bool narrow = title.filled_cells == 1 || 2 * title.filled_width <= header.filled_width;
    return narrow ? title.filled_width < header.filled_width &&
                        (header.numbers == 0 || title.filled_cells == 1)
                  : apart && title.filled_width < header.filled_width && header.numbers == 0;
  });
}

void Consider(std::string_view head, CsvDialect dialect, const CsvOptions& options,
              Candidate& best) {
  const std::string_view text = Sample(head, dialect);
  CsvCells cells;
  cells.Split(text, dialect);
  const std::vector<SampleRow> rows = Measure(cells);
  for (size_t at = 0; at < std::min(rows.size(), options.header ? kMostTitleLines : 1); ++at) {
    const uint32_t first = cells.first_cell(rows[at].row);
    const uint32_t width = options.header ? rows[at].filled_width : rows[at].width;
    std::vector<Field> fields(width);
    size_t padded = 0;
    for (uint32_t i = 0; i < width; ++i) {
      fields[i].text = cells.Cell(first + i);
      fields[i].name = Trim(fields[i].text);
      padded += fields[i].name != fields[i].text ? 1 : 0;
    }
    const auto below = std::span(rows).subspan(at + 1);
    const size_t fits = std::ranges::count_if(below, [&](const SampleRow& row) {
      return row.filled_width <= width && width <= row.width;
    });
    // Most text has spaces, so only rows of numbers that all agree make them separators.
    if (dialect.separator == ' ' && !options.separator &&
        (at > 0 || fits == 0 || 10 * fits < 9 * below.size() ||
         std::ranges::count(below, 0U, &SampleRow::numbers) > 0)) {
      return;
    }
    const bool borne_out =
        width > 1 && 2 * fits >= below.size() && (at == 0 || (fits > 0 && FollowsTitles(rows, at)));
    const std::tuple merit(options.score && options.header ? options.score(fields) : 0, borne_out,
                           width > 1 && at == 0, borne_out ? 0 : -static_cast<int>(at), fits,
                           size_t{width});
    if (merit <= best.merit) continue;
    dialect.padded = 2 * padded >= width;
    const size_t end = cells.start(first + rows[at].width) - text.data();
    best = {merit, dialect, {}, std::min(end, text.size()), at};
    for (const Field& field : fields) {
      best.cells.emplace_back(dialect.padded ? field.name : field.text);
    }
    // The last columns may have values and no names.
    for (const SampleRow& row : below) {
      if (row.width != rows[at].width) continue;
      best.cells.resize(std::max<size_t>(best.cells.size(), row.filled_width));
    }
  }
}

// A column with several currencies has none, since its numbers alone would mislead.
void DetectCurrencies(std::string_view rows, CsvDialect& dialect) {
  CsvCells cells;
  cells.Split(rows.substr(0, kCurrencySampleBytes), dialect);
  std::map<uint32_t, std::set<std::string_view>> signs;
  for (size_t row = 0; row < cells.rows(); ++row) {
    for (uint32_t column = 0; column < cells.width(row); ++column) {
      const std::string_view text = cells.Cell(cells.first_cell(row) + column);
      if (std::ranges::none_of(text, [](uint8_t byte) { return byte == '$' || byte > 0x7F; })) {
        continue;
      }
      if (const std::string_view sign = CurrencyOf(text); !sign.empty()) signs[column].insert(sign);
    }
  }
  for (const auto& [column, found] : signs) {
    dialect.columns.resize(column + 1);
    if (found.size() == 1) dialect.columns[column].currency = *found.begin();
  }
}

// All that goes before the word must only say whose it is: sales_phone may well be an amount.
bool NamesCodes(std::string_view name) {
  constexpr std::string_view kCodes =
      " zip zipcode postcode postalcode plz phone telephone phonenumber version ";
  constexpr auto kOwners = std::to_array<std::string_view>(
      {"billing", "shipping", "customer", "user", "address", "home", "mobile", "contact", "app",
       "os", "browser", "lib", "library", "sdk", "client"});
  std::string letters;
  for (const char letter : name) {
    if (absl::ascii_isalnum(letter)) letters += absl::ascii_tolower(letter);
  }
  std::string_view rest = letters;
  for (const std::string_view owner : kOwners) {
    if (letters.starts_with(owner)) rest = std::string_view(letters).substr(owner.size());
  }
  return absl::StrContains(kCodes, absl::StrCat(" ", rest, " "));
}

// Version 1.10 is not 1.1, and the postcode 90210 is as much text as 01234. The name decides and
// not the cells, so that a code has one type in all files.
void DetectCodes(std::span<const std::string> names, CsvDialect& dialect) {
  for (size_t column = 0; column < names.size(); ++column) {
    if (!NamesCodes(names[column])) continue;
    dialect.columns.resize(std::max(dialect.columns.size(), column + 1));
    dialect.columns[column] = {.codes = true};
  }
}

// By what most numbers in `rows` show. Files with a decimal comma have another separator.
DecimalMark DetectDecimalMark(std::string_view rows, const CsvDialect& dialect) {
  if (dialect.separator == ',') return DecimalMark::kPoint;
  CsvCells cells;
  cells.Split(rows, dialect);
  size_t commas = 0;
  size_t points = 0;
  const uint32_t count = cells.first_cell(cells.rows());
  for (uint32_t cell = 0; cell < count && commas + points < kEnoughVotes; ++cell) {
    const std::string_view text = Trim(cells.Cell(cell));
    const std::string_view sign = dialect.columns.empty() ? "" : CurrencyOf(text);
    const DecimalMark mark = sign.empty() ? MarkOf(text) : MarkOf(WithoutCurrency(text, sign));
    commas += mark == DecimalMark::kComma ? 1 : 0;
    points += mark == DecimalMark::kPoint ? 1 : 0;
  }
  if (commas > points) return DecimalMark::kComma;
  return points == 0 && dialect.separator == ';' ? DecimalMark::kEither : DecimalMark::kPoint;
}

std::vector<std::string> ColumnNames(std::span<const std::string> header) {
  std::vector<std::string> names;
  for (const std::string& cell : header) {
    if (!IsUtf8(cell)) ThrowNotUtf8();
    names.push_back(Trim(cell).empty() ? fmt::format("column_{}", names.size() + 1)
                                       : std::string(Trim(cell)));
  }
  return DistinctNames(std::move(names));
}

}  // namespace

CsvTable DetectCsv(std::string_view head, const CsvOptions& options) {
  Candidate best;
  for (const char separator : options.separator ? std::string(1, *options.separator) : ",;\t|") {
    Consider(head, {separator}, options, best);
  }
  if (!options.separator && best.cells.size() == 1) Consider(head, {' '}, options, best);
  std::vector<std::string> names = best.cells;
  if (!options.header) {
    names = options.names;
    names.resize(std::max(names.size(), best.cells.size()));
    best.cells.clear();
    best.end = 0;
  }
  DetectCurrencies(head.substr(best.end), best.dialect);
  best.dialect.decimal_mark = options.decimal_mark
                                  ? *options.decimal_mark
                                  : DetectDecimalMark(head.substr(best.end), best.dialect);
  const std::vector<std::string> columns = ColumnNames(names);
  DetectCodes(columns, best.dialect);
  return {std::make_unique<CsvFormat>(best.dialect, std::move(best.cells), columns), columns,
          best.end, best.titles};
}

}  // namespace quern
