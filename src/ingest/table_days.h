// Google Analytics rewrites each daily table for three days, and its events have no key. So a table
// that is imported again replaces the events that came from it before.
//
// One table may also come in several parts. A part shares no event with the others, which tells it
// from a new version.
#pragma once

#include <cstdint>
#include <map>

#include "ingest/duplicates.h"
#include "ingest/input_facts.h"
#include "store/transaction.h"

namespace quern {

// `days` has the number of events that the load read for each day, and `met` what they met in the
// first `old_segments` segments. Returns how many stored events were removed.
uint64_t ReplaceTableDays(Transaction& transaction, const std::map<TableDay, uint64_t>& days,
                          uint32_t old_segments, const MetRows& met);

}  // namespace quern
