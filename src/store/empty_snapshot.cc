#include "store/empty_snapshot.h"

#include "store/stored_snapshot.h"

namespace quern {

std::shared_ptr<const Snapshot> EmptySnapshot() {
  return std::make_shared<StoredSnapshot>(Version());
}

}  // namespace quern
