#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/value.h"

// A callback that needs no objects while it runs, as plain data. Its helpers are written
// out in it, and the fields of its state are variables. Each operation means what it does in
// JavaScript. Whether it can be compiled depends on the types in the store, which only the engine
// knows. See exec/routines.

namespace quern {

struct Routine {
  struct Op {
    enum class Kind : uint8_t {
      kConstant,
      kOuter,  // The value at `index` among those that the script supplies.
      // Of the variable `index`.
      kGet,
      kSet,
      kSequence,  // Its value is that of the last operand, or undefined.
      kIf,        // A condition and two branches.
      kBlock,     // kLeave with the same `index` goes to its end.
      kLeave,
      kRepeat,  // For ever.
      // The items. A record is a value like any other.
      kIsFirstCall,
      kCount,
      kFirstItem,
      kNextItem,
      kIsItem,  // Whether kNextItem has not gone past the last.
      kItemAt,
      kMember,   // Of a record or of a constant array.
      kIndexOf,  // In a constant array.
      kCall,     // Of the function `index`.
      // Of the map `index`, which is an object with computed names. The first operand is the key.
      kLookUp,
      kHas,
      kStore,
      kSize,
      kClear,
      kAnd,
      kOr,
      kCoalesce,
      kTypeOf,
      // These give a boolean.
      kNot,
      kEqual,
      kStrictEqual,
      kLess,
      kLessOrEqual,
      kGreater,
      kGreaterOrEqual,
      // These give a number.
      kAdd,
      kSubtract,
      kMultiply,
      kDivide,
      kRemainder,
      kMin,
      kMax,
      kToNumber,
      kNegate,
      kAbs,
      kFloor,
      kCeil,
      kTrunc,
      kRound,
      kSqrt,
    };

    Kind kind = Kind::kSequence;
    std::vector<uint32_t> operands;  // Places in `ops`.
    uint32_t index = 0;
    Value constant;
    uint32_t line = 0;
  };

  // A pure function of one string or time, which V8 runs once for each distinct input.
  struct Function {
    std::string text;   // An expression for the script's top level.
    int64_t grain = 0;  // For a time: only floor(time / grain) matters.
    bool gives_booleans = false;
    bool gives_numbers = false;
    bool gives_strings = false;
    bool gives_nullish = false;
  };

  // The result, or one of its fields.
  struct Part {
    enum class Kind : uint8_t { kVariable, kMap, kObject };

    Kind kind = Kind::kVariable;
    uint32_t index = 0;
    std::string name;
    // Whether the literal lacks this field, so that it is absent until something is stored in it.
    bool late = false;
    std::vector<Part> fields;
  };

  std::vector<Op> ops;
  uint32_t body = 0;
  uint32_t variables = 0;
  // Whether it is a per-user reducer. Any other callback has one item, which is its element.
  bool takes_items = false;
  // A function that gives the values of kOuter, as an expression for the script's top level. Empty
  // if they are not all in scope there, and the function is attached to the callback.
  std::string outer;
  // For each map, how many times at most it is stored to for each item.
  std::vector<uint32_t> map_stores;
  std::vector<Function> functions;
  Part result;
};

}  // namespace quern
