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

struct TableDays {
  // What is known of whether the input has all of each table.
  enum Extent : uint8_t { kUnknown, kParts, kWhole };

  std::map<TableDay, uint64_t> events;  // How many were read.
  Extent extent = kUnknown;
};

// BigQuery numbers the files of one export with twelve digits.
bool IsNamedAsPart(std::string_view file);

// `met` is what the events met in the first `old_segments` segments. Returns how many stored events
// were removed.
uint64_t ReplaceTableDays(Transaction& transaction, const TableDays& days, uint32_t old_segments,
                          const MetRows& met);

}  // namespace quern
