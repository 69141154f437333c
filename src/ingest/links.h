// The rules of identity merging.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "ingest/staged_batch.h"
#include "store/transaction.h"

namespace quern {

// Whether it is one of the ids, such as "null" or "anonymous", that many people share.
bool IsPlaceholderId(std::string_view id);

// Collects claims about stored ids, and turns those that say something new into links.
class Linker {
 public:
  void Add(const IdClaim& claim);

  // Earlier events go first, so a device stays with its first user. Returns how many ids were
  // joined to another.
  uint64_t Apply(Transaction& transaction) &&;

 private:
  std::vector<IdClaim> claims_;
  std::vector<uint32_t> latest_;  // By `from`: one more than the index of its last claim.
};

}  // namespace quern
