#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cli/interrupt.h"

namespace quern {

// Workers read inputs by path, and may read them twice. So this copies "-", which is standard
// input, and any pipe, to files that last as long as it does.
class SpooledInputs {
 public:
  explicit SpooledInputs(std::vector<std::string> paths);

  const std::vector<std::string>& paths() const { return paths_; }

 private:
  std::vector<std::string> paths_;
  std::optional<ScratchPath> folder_;
};

}  // namespace quern
