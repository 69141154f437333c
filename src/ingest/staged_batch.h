// Rows that have been parsed, and wait for the commit lock. Their strings have local numbers.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <tuple>
#include <vector>

#include "ingest/clock.h"
#include "ingest/narrow.h"
#include "shuffle/spill.h"
#include "store/batch.h"

namespace quern {

constexpr std::string_view kInsertId = "$insert_id";
constexpr std::string_view kProcessingTime = "mp_processing_time_ms";

struct StagedStrings {
  Spilled<TextList> texts;  // They may repeat.
  uint32_t uses = 0;
  Spilled<Buffer<uint32_t>> numbers;  // Set by Admit, for Admitted::Code.
};

struct StagedColumn {
  uint32_t column;  // kFirstProperty until the name has been looked up.
  std::string name;
  Spilled<NarrowCells> cells;  // kFirstEntry is the first of `strings`.
  StagedStrings strings;
  uint64_t footprint = 0;  // Of the cells, once they are widened.
};

struct StagedRows {
  NarrowArray ids;  // Local numbers plus one, or kNoId.
  NarrowArray times;
  Buffer<TimeKind> time_kinds;
  Buffer<uint64_t> finer_times;  // They order the rows of a millisecond. Empty if all are 0.

  auto Fields() { return std::tie(ids, times, time_kinds, finer_times); }
};

// What the input says about two ids.
struct IdClaim {
  enum class Kind : uint8_t {
    kDevice,    // `to` used the device `from`.
    kIdentify,  // The anonymous `from` is `to`.
    kAlias,     // `from` is also called `to`.
    kMerge,
    kMapping,
    // These two hold whatever else is known, and make the Link of that name.
    kIdentifiedLink,
    kMergedLink,
  };

  Kind kind;
  uint32_t from;
  uint32_t to;
  int64_t time;

  auto Fields() { return std::tie(kind, from, to, time); }
};

struct StagedBatch {
  Table table = Table::kEvents;
  uint32_t size = 0;
  Spilled<StagedRows> rows;
  std::vector<double> time_samples;
  StagedStrings ids;
  std::vector<StagedColumn> columns;
  Spilled<std::vector<IdClaim>> claims;  // In local numbers.

  // Of the file that it comes from.
  uint32_t origin = 0;
  std::shared_ptr<const Clock> clock;
};

}  // namespace quern
