// Segmentation expressions: the language of `selector` and `where`.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/value.h"

namespace quern {

// Which records an expression can see.
enum class SelectorScope : uint8_t { kEvent, kProfile, kJoin };

// A value that an expression reads from a record. It is undefined on a join's missing side.
struct SelectorInput {
  enum class Field : uint8_t {
    kProperty,
    kTime,  // Given as a number of milliseconds. The expression sees a datetime.
    kDistinctId,
    kEventName,
    kAllProperties,  // An object, for a name that is computed, as in properties[x].
  };
  bool of_profile = false;
  Field field = Field::kProperty;
  std::string property;

  bool operator==(const SelectorInput&) const = default;
};

struct SelectorNode {
  enum class Op : uint8_t {
    kConstant,
    kInput,     // Selector::inputs[index].
    kVariable,  // The item of the enclosing any() at depth `index`.
    kList,
    kIndex,
    kOr,  // These two take any number of operands.
    kAnd,
    kNot,
    kEqual,
    kNotEqual,
    kLess,
    kLessOrEqual,
    kGreater,
    kGreaterOrEqual,
    kIn,
    kAdd,
    kSubtract,
    kMultiply,
    kDivide,
    kRemainder,
    kNegate,
    kFloor,
    kRound,
    kCeil,
    kString,
    kNumber,
    kBoolean,
    kDefined,
    kHasPrefix,
    kHasSuffix,
    kDateTime,
    kAny,
  };
  Op op = Op::kConstant;
  Value constant;
  uint32_t index = 0;
  std::vector<SelectorNode> operands;
};

struct Selector {
  SelectorNode root;                  // Parts that read no input are already constants.
  std::vector<SelectorInput> inputs;  // Distinct.
};

// Empty text is the constant true. Throws kScript, with the position, for a mistake.
Selector ParseSelector(std::string_view text, SelectorScope scope);

// The value of any node outside an any(), given a value for each of Selector::inputs that it reads.
// A record matches when CastToBoolean of the root's value is true.
Value EvaluateSelector(const SelectorNode& node, std::span<const Value> inputs);

}  // namespace quern
