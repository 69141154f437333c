#pragma once

#include <fmt/format.h>

#include <set>
#include <string>
#include <vector>

namespace quern {

// A name that an earlier column has gets _2, _3 and so on.
inline std::vector<std::string> DistinctNames(std::vector<std::string> names) {
  std::set<std::string> taken;
  for (std::string& name : names) {
    const std::string base = name;
    for (int copy = 2; !taken.insert(name).second; ++copy) name = fmt::format("{}_{}", base, copy);
  }
  return names;
}

}  // namespace quern
