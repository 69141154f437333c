#include "ingest/table_days.h"

#include <algorithm>

#include "base/datetime.h"
#include "base/error.h"
#include "base/units.h"
#include "formats/time_text.h"
#include "store/segment_rows.h"

namespace quern {
namespace {

using RowsBySegment = std::map<uint32_t, Buffer<uint32_t>>;

// Clears the marks of the rows whose `property` is not `text`, or is not missing if that is empty.
void KeepMatching(Transaction& transaction, const SegmentRows& rows, std::string_view property,
                  std::string_view text, Buffer<uint8_t>& marks) {
  const auto column = transaction.manifest().FindColumn(Table::kEvents, property);
  if (!column) {
    if (!text.empty()) std::ranges::fill(marks, 0);
    return;
  }
  const uint32_t entry = transaction.Entries(Table::kEvents, *column).Find(text);
  const uint64_t code = text.empty() ? uint64_t{kUndefinedCode} : uint64_t{kFirstEntry} + entry;
  const Buffer<uint32_t> codes = rows.Codes(*column);
  for (size_t row = 0; row < marks.size(); ++row) marks[row] &= codes[row] == code ? 1 : 0;
}

RowsBySegment StoredRowsOf(Transaction& transaction, const TableDay& day, uint32_t segments) {
  RowsBySegment found;
  const std::optional<ParsedTime> start = ParseTime(day.date, {});
  for (uint32_t position = 0; start && position < segments; ++position) {
    const StoredSegment& stored = transaction.manifest().segments[position];
    if (stored.table != Table::kEvents || stored.max_time < start->milliseconds - 4 * kDayMs ||
        stored.min_time > start->milliseconds + 4 * kDayMs) {
      continue;
    }
    const Segment segment(transaction.files(), transaction.manifest(), position);
    const Slice all = {&segment, 0, stored.rows};
    Buffer<uint8_t> marks(stored.rows, 1);
    segment.UnmarkDeleted(all.rows(), marks.data());
    KeepMatching(transaction, SegmentRows(all), kTableDate, day.date, marks);
    KeepMatching(transaction, SegmentRows(all), kTableStream, day.stream, marks);
    found[position] = MarkedPositions(marks);
  }
  return found;
}

// Google adds late events and seldom drops any, so a smaller version may be one file of several.
void RequireWholeTable(const TableDay& day, TableDays::Extent extent, uint64_t events,
                       uint64_t stored) {
  const uint64_t leeway = extent == TableDays::kParts ? 0 : std::max<uint64_t>(100, stored / 10);
  if (extent == TableDays::kWhole || stored <= events + leeway) return;
  throw Error(ErrorCode::kBadInput,
              "this would replace the {} stored events of event_date {} with only {}. Import all "
              "files of that day's new table together. If these are all, add --whole-days",
              FormatCount(stored), day.date, FormatCount(events));
}

}  // namespace

bool IsNamedAsPart(std::string_view file) {
  return file.find("00000000", file.rfind('/') + 1) != std::string_view::npos;
}

uint64_t ReplaceTableDays(Transaction& transaction, const TableDays& days, uint32_t old_segments,
                          const MetRows& met) {
  RowsBySegment stale;
  for (const auto& [day, events] : days.events) {
    RowsBySegment stored = StoredRowsOf(transaction, day, old_segments);
    bool overlaps = false;
    uint64_t repeated = 0;
    uint64_t before = 0;
    for (auto& [segment, rows] : stored) {
      before += rows.size();
      repeated += std::erase_if(rows, [&](uint32_t row) {
        const auto found = met.find({segment, row});
        overlaps |= found != met.end();
        return found != met.end() && found->second;
      });
    }
    if (!overlaps || repeated == events) continue;
    RequireWholeTable(day, days.extent, events, before);
    for (const auto& [segment, rows] : stored) {
      stale[segment].insert(stale[segment].end(), rows.begin(), rows.end());
    }
  }
  uint64_t removed = 0;
  for (auto& [segment, rows] : stale) {
    removed += rows.size();
    std::ranges::sort(rows);
    transaction.Delete(segment, std::move(rows));
  }
  return removed;
}

}  // namespace quern
