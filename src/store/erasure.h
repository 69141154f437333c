// Takes users off the disk.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "store/partition.h"
#include "store/version.h"

namespace quern {

struct Erased {
  std::vector<std::string> ids;  // Those asked for that the store had, and all merged with them.
  uint64_t events = 0;
  uint64_t profiles = 0;
};

using IdListener = std::function<void(std::span<const std::string>)>;

// Writes the store anew, without the rows and links of these users and without any string that only
// they used. Then it removes all older files, even those that a query has open. That last step is
// also taken if no id is known, which finishes an erasure that a crash cut short. `before_erasing`
// is told the ids that are about to go, under the commit lock.
Erased EraseUsers(const StoreDirectory& directory, std::span<const std::string> ids,
                  const Resources& resources, const std::function<void()>& poll,
                  const IdListener& before_erasing);

}  // namespace quern
