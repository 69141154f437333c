// Each parser gets mutations of valid inputs. It may throw an Error that blames the input, and all
// else is a finding: another exception, a sanitizer's report, or a hang.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace quern {

struct FuzzTarget {
  std::string_view name;
  std::vector<std::string> seeds;
  bool binary;  // Whether mutations should keep the length.
  std::function<void(const std::string&)> run;
};

std::vector<FuzzTarget> FuzzTargets();

}  // namespace quern
