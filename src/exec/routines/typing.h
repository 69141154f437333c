#pragma once

#include <map>
#include <set>

#include "exec/context.h"
#include "plan/routine.h"

namespace quern {

// Thrown at what a routine does that its compiled form could not do exactly as JavaScript does.
struct Uncompilable {
  uint32_t line;
  std::string_view reason;
};

// All that a value of a routine may be.
struct ValueType {
  enum Bits : uint8_t {
    kUndefined = 1,
    kNull = 2,
    kBoolean = 4,
    kNumber = 8,
    kString = 16,
    kRecord = 32,  // Or an object within one.
    kOther = 64,   // An array or a date, or a record that cannot be told from a string or another.
    kNullish = kUndefined | kNull,
  };

  static ValueType Of(const Value& value);
  static ValueType Of(const Routine::Function& function);  // Of its results.

  bool may_be(int some) const { return (bits & some) != 0; }
  bool is_only(int some) const { return (bits & ~some) == 0; }
  ValueType Without(int some) const {
    return {bits & ~some, (some & kRecord) != 0 ? nullptr : record};
  }
  ValueType operator|(const ValueType& other) const;
  bool operator==(const ValueType&) const = default;

  int bits = 0;
  const Shape* record = nullptr;
};

// The type of each operation of a routine, given the columns of the records and the values that the
// script supplies.
class RoutineTypes {
 public:
  struct Map {
    ValueType keys;
    ValueType values;
  };

  // The first two outlive it.
  RoutineTypes(const Context& context, const Routine& routine, Shape record, Value::Array outer);
  RoutineTypes(const RoutineTypes&) = delete;

  const ValueType& of(uint32_t op) const { return ops_[op]; }
  const ValueType& variable(uint32_t index) const { return variables_[index]; }
  const Map& map(uint32_t index) const { return maps_[index]; }
  // Those of the columns that it reads.
  const std::set<const Dictionary*>& dictionaries() const { return dictionaries_; }

  // Null unless the operation always gives this value.
  const Value* ConstantOf(uint32_t op) const;
  // What a kMember reads, or null unless that is a named part of a record.
  const Shape* PartOf(const Routine::Op& member) const;

 private:
  ValueType Infer(uint32_t op);
  ValueType Combine(const Routine::Op& op);
  ValueType OfPart(const Shape& part);
  void Widen(ValueType& type, const ValueType& added);

  const Context& context_;
  const Routine& routine_;
  const Shape record_;
  const Value::Array outer_;
  std::vector<ValueType> ops_;
  std::vector<ValueType> variables_;
  std::vector<Map> maps_;
  mutable std::map<std::pair<const Shape*, std::string>, Shape> parts_;
  std::set<const Dictionary*> dictionaries_;
  bool widened_ = false;
};

}  // namespace quern
