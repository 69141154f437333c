#include "formats/parquet.h"

#include <array>
#include <charconv>
#include <chrono>
#include <cmath>
#include <numeric>

#include "base/datetime.h"
#include "base/error.h"
#include "formats/json_cell.h"
#include "formats/module.h"
#include "formats/parquet_records.h"

namespace quern {
namespace {

using Kind = Field::Kind;
using Type = ParquetField::Type;

// Turns the values of one column into fields.
class FieldMaker {
 public:
  explicit FieldMaker(const ParquetField& field) : type_(field.type), utc_(field.utc) {}

  void Fill(const ParquetColumn& column, size_t row, Field& field) {
    if (column.null(row)) return Set(field, Kind::kMissing, {});
    switch (type_) {
      case Type::kBool:
        return column.integers[row] != 0 ? Set(field, Kind::kTrue, "true")
                                         : Set(field, Kind::kFalse, "false");
      case Type::kInteger:
        return SetNumber(field, column.integers[row]);
      case Type::kUnsigned:
        return SetNumber(field, static_cast<uint64_t>(column.integers[row]));
      case Type::kNumber:
        if (!std::isfinite(column.numbers[row])) return Set(field, Kind::kNull, {});
        return SetDouble(field, column.numbers[row]);
      case Type::kTime:
        return Set(field, Kind::kString, TimeText(column.integers[row]));
      case Type::kText:
        return Set(field, Kind::kString, column.text(row));
      case Type::kJson:
        Set(field, Kind::kString, column.text(row));
        return json_.Type(field);
    }
  }

 private:
  static void Set(Field& field, Kind kind, std::string_view text, double number = 0) {
    field.kind = kind;
    field.text = text;
    field.number = number;
  }

  void SetNumber(Field& field, auto number) {
    const char* const end = std::to_chars(text_.begin(), text_.end(), number).ptr;
    Set(field, Kind::kNumber, {text_.data(), end}, static_cast<double>(number));
  }

  // Ids and times are often stored as doubles, so a whole number has all its digits.
  void SetDouble(Field& field, double number) {
    const bool whole = std::abs(number) < 9e18 && number == std::trunc(number);
    return whole ? SetNumber(field, static_cast<int64_t>(number)) : SetNumber(field, number);
  }

  std::string_view TimeText(int64_t microseconds) {
    const std::chrono::microseconds time(microseconds);
    const auto day = std::chrono::floor<std::chrono::days>(time);
    if (day != day_ || date_.empty()) date_ = FormatDate((day_ = day).count() * kDayMs);
    const int64_t within = (time - day).count();
    char* out = std::ranges::copy(date_, text_.begin()).out;
    const auto put = [&out](char before, int64_t number, int digits) {
      *out++ = before;
      for (int i = digits; i-- > 0; number /= 10) out[i] = static_cast<char>('0' + number % 10);
      out += digits;
    };
    put('T', within / 3'600'000'000, 2);
    put(':', within / 60'000'000 % 60, 2);
    put(':', within / 1'000'000 % 60, 2);
    if (within % 1000 != 0) {
      put('.', within, 6);
    } else if (within % 1'000'000 != 0) {
      put('.', within / 1000, 3);
    }
    if (utc_) *out++ = 'Z';
    return {text_.data(), out};
  }

  Type type_;
  bool utc_;
  std::array<char, 48> text_{};
  std::chrono::days day_{};
  std::string date_;
  JsonCell json_;
};

}  // namespace

std::unique_ptr<ParquetReader> ReadParquet(std::string_view file, FetchBytes fetch) {
  return Module<ParquetModule>().read(file, std::move(fetch));
}

std::unique_ptr<ParquetWriter> WriteParquet(std::span<const ParquetField> fields,
                                            std::function<void(std::string_view)> sink) {
  return Module<ParquetModule>().write(fields, std::move(sink));
}

void ParseParquet(const ParquetReader& reader, size_t group, RecordSink& sink) {
  Record record;
  std::vector<FieldMaker> makers;
  for (const ParquetField& field : reader.fields()) {
    record.fields.push_back({field.name});
    makers.emplace_back(field);
  }
  Buffer<uint32_t> all(makers.size());
  std::iota(all.begin(), all.end(), 0);
  reader.Read(group, all, 32768, [&](std::span<const ParquetColumn> columns, size_t rows) {
    for (size_t row = 0; row < rows; ++row) {
      for (size_t i = 0; i < columns.size(); ++i) makers[i].Fill(columns[i], row, record.fields[i]);
      if (!sink.Offer(record)) return false;
    }
    return true;
  });
}

}  // namespace quern
