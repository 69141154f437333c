#pragma once

#include <string>
#include <string_view>

#include "worker/protocol.h"

namespace quern {

// An exception that a script did not catch. Its text shows the file, the line, the source with a
// caret, the stack and the record.
class ScriptError : public Error {
 public:
  ScriptError(std::string_view script_name, ScriptFault fault);

  const ScriptFault& fault() const { return fault_; }

 private:
  ScriptFault fault_;
};

// The failing line, cut down if it is very long, and a line with a caret under the failing column.
struct SourceExcerpt {
  explicit SourceExcerpt(const ScriptFault& fault);

  std::string source;
  std::string caret;
};

}  // namespace quern
