// Puts staged rows into a transaction. Imports and live writes both end here.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "ingest/staged_batch.h"
#include "ingest/table_days.h"
#include "store/partition.h"
#include "store/transaction.h"

namespace quern {

struct LoadOptions {
  Resources resources;
  bool live = false;  // As in DuplicateRules.
  // Called now and then, from any thread. It may throw.
  std::function<void()> poll = [] {};
  TableDays table_days;
};

// As in ImportSummary.
struct LoadResult {
  uint64_t events = 0;
  uint64_t profiles = 0;
  uint64_t duplicates = 0;
  uint64_t links = 0;
  uint64_t superseded = 0;  // Stored events of daily tables that have come again.
  std::optional<int64_t> first_time;
  std::optional<int64_t> last_time;
};

// `batches` are in the order of arrival. A transaction takes only one load.
LoadResult Load(Transaction& transaction, std::vector<StagedBatch> batches, Spill& spill,
                const LoadOptions& options);

}  // namespace quern
