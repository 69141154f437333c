// Arrow's many types, as the few of formats/parquet.h.
#include <absl/strings/escaping.h>
#include <arrow/array.h>
#include <arrow/extension_type.h>
#include <arrow/scalar.h>
#include <arrow/util/decimal.h>
#include <arrow/util/float16.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "base/datetime.h"
#include "base/json.h"
#include "formats/text_reader.h"
#include "modules/parquet_module.h"

namespace quern {
namespace {

using Id = arrow::Type;
using Type = ParquetField::Type;

template <typename T>
const T& As(const auto& base) {
  return static_cast<const T&>(base);
}

// Calls `use` with a function from a row to its value.
template <typename Use>
void WithIntegers(const arrow::Array& array, Use use) {
  const auto scaled = [&]<typename T>(T, int64_t times) {
    use([=, values = array.data()->GetValues<T>(1)](int64_t row) {
      return static_cast<int64_t>(static_cast<uint64_t>(values[row]) * times);
    });
  };
  switch (array.type_id()) {
    case Id::BOOL:
      return use([&](int64_t row) -> int64_t { return As<arrow::BooleanArray>(array).Value(row); });
    case Id::INT8:
      return scaled(int8_t{}, 1);
    case Id::UINT8:
      return scaled(uint8_t{}, 1);
    case Id::INT16:
      return scaled(int16_t{}, 1);
    case Id::UINT16:
      return scaled(uint16_t{}, 1);
    case Id::INT32:
      return scaled(int32_t{}, 1);
    case Id::UINT32:
      return scaled(uint32_t{}, 1);
    case Id::DATE32:
      return scaled(int32_t{}, kDayMs * 1000);
    case Id::DATE64:
      return scaled(int64_t{}, 1000);
    case Id::TIMESTAMP: {
      const arrow::TimeUnit::type unit = As<arrow::TimestampType>(*array.type()).unit();
      if (unit == arrow::TimeUnit::SECOND) return scaled(int64_t{}, 1'000'000);
      if (unit != arrow::TimeUnit::NANO) {
        return scaled(int64_t{}, unit == arrow::TimeUnit::MILLI ? 1000 : 1);
      }
      return use([values = array.data()->GetValues<int64_t>(1)](int64_t row) {
        return values[row] / 1000 - (values[row] % 1000 < 0 ? 1 : 0);
      });
    }
    default:
      return scaled(int64_t{}, 1);
  }
}

// Dividing two exact doubles rounds as reading the digits would.
template <typename Decimal>
double DecimalAt(const arrow::Array& array, int64_t row) {
  const Decimal value(As<arrow::FixedSizeBinaryArray>(array).GetValue(row));
  const auto& type = As<arrow::DecimalType>(*array.type());
  double number = value.ToDouble(0);
  if (std::abs(number) < 1e15 && type.scale() >= 0 && type.scale() <= 22) {
    return number / std::pow(10.0, type.scale());
  }
  const std::string text = value.ToString(type.scale());
  std::from_chars(text.data(), text.data() + text.size(), number);
  return number;
}

double NumberAt(const arrow::Array& array, int64_t row) {
  switch (array.type_id()) {
    case Id::DOUBLE:
      return As<arrow::DoubleArray>(array).Value(row);
    case Id::FLOAT:
      return As<arrow::FloatArray>(array).Value(row);
    case Id::HALF_FLOAT:
      return arrow::util::Float16::FromBits(As<arrow::HalfFloatArray>(array).Value(row)).ToDouble();
    case Id::DECIMAL32:
      return DecimalAt<arrow::Decimal32>(array, row);
    case Id::DECIMAL64:
      return DecimalAt<arrow::Decimal64>(array, row);
    case Id::DECIMAL128:
      return DecimalAt<arrow::Decimal128>(array, row);
    default:
      return DecimalAt<arrow::Decimal256>(array, row);
  }
}

std::string TextAt(const arrow::Array& array, int64_t row) {
  std::string_view bytes;
  if (arrow::is_binary_like(array.type_id())) {
    bytes = As<arrow::BinaryArray>(array).GetView(row);
  } else if (arrow::is_large_binary_like(array.type_id())) {
    bytes = As<arrow::LargeBinaryArray>(array).GetView(row);
  } else if (arrow::is_binary_view_like(array.type_id())) {
    bytes = As<arrow::BinaryViewArray>(array).GetView(row);
  } else if (array.type_id() == Id::FIXED_SIZE_BINARY) {
    bytes = As<arrow::FixedSizeBinaryArray>(array).GetView(row);
    if (bytes.size() == 16) {  // A UUID.
      std::string text = absl::BytesToHexString(bytes);
      for (const size_t dash : {8, 13, 18, 23}) text.insert(dash, 1, '-');
      return text;
    }
  } else {
    const auto scalar = array.GetScalar(row);
    return scalar.ok() ? (*scalar)->ToString() : "";
  }
  return IsUtf8(bytes) ? std::string(bytes) : absl::BytesToHexString(bytes);
}

void AppendValue(const arrow::Array& array, int64_t row, std::string& out);

template <typename List>
void AppendList(const List& list, int64_t row, std::string& out) {
  out += '[';
  for (int64_t i = 0; i < list.value_length(row); ++i) {
    if (i > 0) out += ',';
    AppendValue(*list.values(), list.value_offset(row) + i, out);
  }
  out += ']';
}

void AppendMap(const arrow::MapArray& map, int64_t row, std::string& out) {
  out += '{';
  for (int64_t i = 0; i < map.value_length(row); ++i) {
    if (i > 0) out += ',';
    const size_t key = out.size();
    AppendValue(*map.keys(), map.value_offset(row) + i, out);
    if (out[key] != '"') {
      const std::string text = out.substr(key);
      out.resize(key);
      AppendJsonString(text, out);
    }
    out += ':';
    AppendValue(*map.items(), map.value_offset(row) + i, out);
  }
  out += '}';
}

void AppendStruct(const arrow::StructArray& object, int64_t row, std::string& out) {
  out += '{';
  for (int i = 0; i < object.num_fields(); ++i) {
    if (i > 0) out += ',';
    AppendJsonString(object.type()->field(i)->name(), out);
    out += ':';
    AppendValue(*object.field(i), row, out);
  }
  out += '}';
}

void AppendScalar(const arrow::Array& array, int64_t row, std::string& out) {
  const Type type = TypeOf(*array.type());
  if (type == Type::kNumber) return AppendJsonNumber(NumberAt(array, row), out);
  if (type >= Type::kText) return AppendJsonString(TextAt(array, row), out);
  int64_t value = 0;
  WithIntegers(array, [&](auto at) { value = at(row); });
  if (type == Type::kTime) {
    AppendJsonString(FormatIso(value / 1000 - (value % 1000 < 0 ? 1 : 0)), out);
  } else if (type == Type::kBool) {
    out += value != 0 ? "true" : "false";
  } else {
    out += type == Type::kUnsigned ? std::to_string(static_cast<uint64_t>(value))
                                   : std::to_string(value);
  }
}

void AppendValue(const arrow::Array& array, int64_t row, std::string& out) {
  if (array.IsNull(row)) {
    out += "null";
    return;
  }
  switch (array.type_id()) {
    case Id::LIST:
      return AppendList(As<arrow::ListArray>(array), row, out);
    case Id::LARGE_LIST:
      return AppendList(As<arrow::LargeListArray>(array), row, out);
    case Id::FIXED_SIZE_LIST:
      return AppendList(As<arrow::FixedSizeListArray>(array), row, out);
    case Id::MAP:
      return AppendMap(As<arrow::MapArray>(array), row, out);
    case Id::STRUCT:
      return AppendStruct(As<arrow::StructArray>(array), row, out);
    case Id::EXTENSION:
      return AppendValue(*As<arrow::ExtensionArray>(array).storage(), row, out);
    case Id::DICTIONARY: {
      const auto& coded = As<arrow::DictionaryArray>(array);
      return AppendValue(*coded.dictionary(), coded.GetValueIndex(row), out);
    }
    default:
      return AppendScalar(array, row, out);
  }
}

// Points at the array's own texts, if they are of the usual type and all UTF-8.
bool ViewTexts(const arrow::Array& array, std::vector<std::string_view>& texts) {
  if (!arrow::is_binary_like(array.type_id())) return false;
  const auto& strings = As<arrow::BinaryArray>(array);
  bool whole_characters = true;
  for (size_t row = 0; row < texts.size(); ++row) {
    texts[row] = strings.GetView(static_cast<int64_t>(row));
    whole_characters &= texts[row].empty() || (texts[row][0] & 0xC0) != 0x80;
  }
  return texts.empty() || (whole_characters && IsUtf8({texts[0].begin(), texts.back().end()}));
}

void ConvertTexts(const arrow::Array& array, bool json, std::vector<std::string_view>& texts,
                  std::string& scratch) {
  texts.resize(array.length());
  if (ViewTexts(array, texts)) return;
  scratch.clear();
  Buffer<size_t> ends(texts.size());
  for (int64_t row = 0; row < array.length(); ++row) {
    if (json) {
      AppendValue(array, row, scratch);
    } else if (array.IsValid(row)) {
      scratch += TextAt(array, row);
    }
    ends[row] = scratch.size();
  }
  for (size_t row = 0, start = 0; row < texts.size(); start = ends[row++]) {
    texts[row] = {scratch.data() + start, ends[row] - start};
  }
}

}  // namespace

Type TypeOf(const arrow::DataType& type) {
  const Id::type id = type.id();
  if (id == Id::EXTENSION) return TypeOf(*As<arrow::ExtensionType>(type).storage_type());
  if (id == Id::DICTIONARY) return TypeOf(*As<arrow::DictionaryType>(type).value_type());
  if (id == Id::BOOL) return Type::kBool;
  if (id == Id::UINT64) return Type::kUnsigned;
  if (arrow::is_integer(id) || id == Id::DURATION) return Type::kInteger;
  if (id == Id::TIMESTAMP || id == Id::DATE32 || id == Id::DATE64) return Type::kTime;
  if (arrow::is_floating(id) || arrow::is_decimal(id)) return Type::kNumber;
  return arrow::is_nested(id) ? Type::kJson : Type::kText;
}

void ConvertArray(const arrow::Array& array, ParquetColumn& column, std::string& scratch) {
  if (array.type_id() == Id::EXTENSION) {
    return ConvertArray(*As<arrow::ExtensionArray>(array).storage(), column, scratch);
  }
  const int64_t rows = array.length();
  column.nulls.resize(array.null_count() == 0 ? 0 : rows);
  const uint8_t* const valid = array.null_bitmap_data();
  for (int64_t row = 0; row < std::ssize(column.nulls); ++row) {
    column.nulls[row] = valid == nullptr || !arrow::bit_util::GetBit(valid, array.offset() + row);
  }
  const auto fill = [&](auto& values, auto at) {
    values.resize(rows);
    for (int64_t row = 0; row < rows; ++row) values[row] = at(row);
  };
  const Type type = TypeOf(*array.type());
  column.entries.clear();
  if (array.type_id() == Id::DICTIONARY) {
    // Parquet gives dictionaries only of bytes and strings.
    const auto& coded = As<arrow::DictionaryArray>(array);
    ConvertTexts(*coded.dictionary(), /*json=*/false, column.texts, scratch);
    WithIntegers(*coded.indices(), [&](auto at) { fill(column.entries, at); });
  } else if (type >= Type::kText) {
    ConvertTexts(array, type == Type::kJson, column.texts, scratch);
  } else if (array.type_id() == Id::DOUBLE) {
    const double* const values = As<arrow::DoubleArray>(array).raw_values();
    column.numbers.assign(values, values + rows);
  } else if (type == Type::kNumber) {
    fill(column.numbers, [&](int64_t row) { return NumberAt(array, row); });
  } else {
    WithIntegers(array, [&](auto at) { fill(column.integers, at); });
  }
}

}  // namespace quern
