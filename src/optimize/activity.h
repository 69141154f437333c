// On whose behalf code runs, and what it has been seen to do.
#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <string_view>

#include "optimize/syntax.h"

namespace quern::optimize {

enum class Cost : uint8_t {
  kSlight,
  kModerate,  // More than an index into a table.
  kHeavy,     // More than a lookup in a Map.
};

struct Activity {
  enum class Phase : uint8_t {
    kTopLevel,
    kMain,
    kCallback,
    kEngine,   // Native steps, which make records and rows and read results.
    kEscaped,  // Calls from code that the analysis cannot see, at any time.
  };
  Phase phase = Phase::kCallback;
  // Whether the records that it sees come straight from the store, and are not copies.
  bool sees_stored = false;

  std::string impurity;  // The first reason found, or empty.
  Cost cost = Cost::kSlight;
  bool keeps_closure = false;  // Whether a function that it makes may outlive the call.
  // Whether it stores to a scratch global that another function, such as its caller, may be using.
  bool shares_scratch = false;

  bool IsSetUp() const { return phase <= Phase::kMain; }
  bool pure() const { return impurity.empty(); }
  void Spend(Cost spent) { cost = std::max(cost, spent); }
  void Taint(std::string_view verb, const Node* what, std::string_view remark) {
    if (phase == Phase::kCallback && pure())
      impurity = std::string(verb) + " " + Mention(*what) + std::string(remark);
  }
};

}  // namespace quern::optimize
