// The flags that say what query to run.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/value.h"
#include "cli/flags.h"
#include "worker/protocol.h"

namespace quern {

class ScriptInput {
 public:
  void Declare(Flags& flags);

  // Reads the script. Sets all that the flags decide: the script, its params and the clock.
  QuerySpec Read() const;

  bool reads_standard_input() const { return path_ == "-"; }

 private:
  std::optional<std::string> path_;
  std::optional<std::string> text_;
  Value::Object params_;
  Value::Object overrides_;
  std::optional<int64_t> now_;
};

}  // namespace quern
