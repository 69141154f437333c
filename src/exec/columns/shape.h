#pragma once

#include <cstdint>
#include <functional>
#include <set>
#include <string>
#include <vector>

#include "base/value.h"
#include "base/vector.h"
#include "plan/usage.h"
#include "store/snapshot.h"

namespace quern {

// What the rows of a column can be, as far as is known before it is read.
enum Holds : uint8_t {
  kNumbers = 1,
  kObjects = 2,  // Dates, arrays or objects.
  kBooleans = 4,
  kStrings = 8,        // Also null and undefined.
  kLooseStrings = 16,  // Strings that are not in the column's dictionary.
  kAnything = 31,
  kVaried = 32,    // So many distinct values that a table of them may not pay.
  kScript = 64,    // Values that live in V8. No other bit then matters.
  kPrinted = 128,  // Elements that have become their JSON text, for the output alone.
};

// How the elements of a collection are made from the columns of a batch. Native code follows a
// path to its column, and generated JavaScript builds objects only of the parts that are used.
struct Shape {
  enum class Kind : uint8_t {
    kConstant,
    kColumn,
    kObject,
    kArray,
    kKey,         // An array of columns, in which a value that is an array is spliced.
    kOptional,    // The one child where `column` is true, and `constant` elsewhere.
    kProperties,  // Every property that a row of `table` has. Its columns start at `column`.
  };
  Kind kind = Kind::kConstant;
  Value constant;
  uint32_t column = 0;
  uint8_t holds = kAnything;
  const Dictionary* dictionary = nullptr;  // The only one that the column's vectors can have.
  std::vector<std::string> names;          // Of a kObject's children.
  std::vector<Shape> children;
  Table table = Table::kEvents;
  // For a kObject: it stands for `table`'s properties under computed names, and reading a stored
  // property that it lacks must be reported.
  bool guessed = false;

  static Shape Constant(Value value) { return {.constant = std::move(value)}; }
  static Shape Column(uint32_t column, int holds, const Dictionary* dictionary = nullptr);
  static Shape Object(std::vector<std::pair<std::string, Shape>> fields);
  static Shape List(Kind kind, std::vector<Shape> children);
  static Shape Optional(uint32_t column, Shape present, Value absent);

  bool is(Kind other) const { return kind == other; }
  // Whether it is always undefined.
  bool missing() const { return is(Kind::kConstant) && constant.is(Value::Kind::kUndefined); }
  // Whether `test` holds for this shape or any below it.
  bool Any(const std::function<bool(const Shape&)>& test) const;
  // Whether only JavaScript can put its values together.
  bool NeedsScript() const;
  // The distinct columns that it reads, leaving out those of a kProperties.
  std::vector<Shape> Columns() const;
};

// The column of one stored property within a kProperties shape.
Shape PropertyShape(const Snapshot& snapshot, const Shape& properties, uint32_t property);

// The order of a whole record's properties: the common ones, which are worth reading as columns,
// and then the rest.
struct PropertyOrder {
  PropertyOrder(const Snapshot& snapshot, Table table);

  Buffer<uint32_t> common;
  Buffer<uint32_t> rare;
};

// Cuts shapes down to the parts that are used.
class Projector {
 public:
  // `guesses` are the names to supply where names are computed, unless `supply_all` is set.
  Projector(const Snapshot& snapshot, std::set<std::string> guesses, bool supply_all)
      : snapshot_(snapshot), guesses_(std::move(guesses)), supply_all_(supply_all) {}

  Shape Project(const Shape& shape, const Usage& usage) const;

  // The field or item `name` of a kObject, kArray or kProperties, or else undefined.
  Shape Member(const Shape& shape, const std::string& name) const;

 private:
  Shape ProjectObject(const Shape& shape, const Usage& usage) const;
  Shape ProjectList(const Shape& shape, const Usage& usage) const;

  const Snapshot& snapshot_;
  std::set<std::string> guesses_;
  bool supply_all_;
};

}  // namespace quern
