#pragma once

#include <memory>

#include "store/snapshot.h"

namespace quern {

// Stands in for the store of a query that needs none. It has no properties, and cannot be scanned.
std::shared_ptr<const Snapshot> EmptySnapshot();

}  // namespace quern
