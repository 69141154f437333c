#pragma once

#include <cstdint>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "base/error.h"

namespace quern {

// An uncaught JavaScript exception, in parts, for front doors to lay out.
struct ScriptFault {
  std::string summary;  // Such as "TypeError: x is not a function".
  uint32_t line = 0;    // In the script, from 1. 0 if no frame lies there.
  uint32_t column = 0;  // From 1, in UTF-16 units.
  std::string source_line;
  std::vector<std::string> stack;  // The script's own frames, such as "at main (q.js:3:10)".
  std::string record;              // The input of the failing callback, printed and capped.

  auto Fields() { return std::tie(summary, line, column, source_line, stack, record); }
};

class UncaughtException : public Error {
 public:
  explicit UncaughtException(ScriptFault fault)
      : Error(ErrorCode::kScript, "{}", fault.summary), fault_(std::move(fault)) {}

  const ScriptFault& fault() const { return fault_; }

 private:
  ScriptFault fault_;
};

// The script read stored properties, under computed names, that its records were built without.
class MissedProperties : public Error {
 public:
  explicit MissedProperties(std::vector<std::string> names)
      : Error(ErrorCode::kInternal, "a property was not supplied"), names_(std::move(names)) {}

  const std::vector<std::string>& names() const { return names_; }

 private:
  std::vector<std::string> names_;
};

}  // namespace quern
