// Decides which new strings enter a column's dictionary.
#pragma once

#include <cstdint>
#include <span>

#include "ingest/staged_batch.h"
#include "store/transaction.h"

namespace quern {

struct Admitted {
  // The code for one of StagedStrings::numbers: an entry's, or kLooseCode.
  uint32_t Code(uint32_t number) const {
    if (number < known) return kFirstEntry + number;
    return number - known < codes.size() ? codes[number - known] : kLooseCode;
  }

  uint32_t known = 0;
  Buffer<uint32_t> codes;
  // For Transaction::AddEntries.
  TextList entries;
  bool close = false;
};

// Sets the numbers of `lists`. Ids and event names are all admitted. Threads may call this for
// different columns at once.
Admitted Admit(Transaction& transaction, Table table, uint32_t column,
               std::span<StagedStrings* const> lists, Spill& spill);

}  // namespace quern
