// What the readers of all formats give.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

namespace quern {

struct Field {
  enum class Kind : uint8_t { kMissing, kNull, kFalse, kTrue, kNumber, kString, kNested };

  std::string_view name;
  Kind kind = Kind::kMissing;  // An empty cell.
  // A number as it was spelled, a string, or the JSON of an array or object.
  std::string_view text;
  double number = 0;

  bool is(Kind other) const { return kind == other; }
  bool nullish() const { return kind <= Kind::kNull; }
};

// The last field of that name, as in JSON.parse, or null.
inline const Field* FindField(std::span<const Field> fields, std::string_view name) {
  for (size_t i = fields.size(); i-- > 0;) {
    if (fields[i].name == name) return &fields[i];
  }
  return nullptr;
}

// Its texts last until the reader's next record.
struct Record {
  std::vector<Field> fields;
  // Vendors keep properties in an object named `properties` or `$properties`. Its members are here,
  // and it is not among `fields`.
  std::vector<Field> properties;
  bool has_properties = false;
  std::string_view source;  // Its text in the file, without the line end. Empty for Parquet.
};

}  // namespace quern
