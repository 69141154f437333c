#include "store/batch.h"

#include <algorithm>

#include "store/indexes.h"

namespace quern {
namespace {

// Those of the ascending `values` that are below `limit`.
Indexes Below(Indexes values, size_t limit) {
  return values.first(std::ranges::lower_bound(values, limit) - values.begin());
}

TextList PickTexts(const TextList& texts, Indexes cells) {
  TextList picked;
  picked.ends.resize(cells.size());
  uint64_t end = 0;
  for (size_t i = 0; i < cells.size(); ++i) picked.ends[i] = end += texts[cells[i]].size();
  picked.bytes.reserve(end);
  for (const uint32_t cell : cells) picked.bytes += texts[cell];
  return picked;
}

}  // namespace

void Cells::AddRow(uint32_t row) {
  if (rows.empty()) rows = Sequence(size());
  rows.push_back(row);
}

void Cells::RemoveLast() {
  codes.pop_back();
  if (!rows.empty()) rows.pop_back();
  if (numbers.size() > size()) numbers.pop_back();
  if (texts.size() > size()) texts.Resize(size());
}

Cells Cells::Take(Indexes wanted) const {
  Matches matches = rows.empty() ? Matches() : Intersect(wanted, rows);
  const Indexes cells = rows.empty() ? Below(wanted, size()) : matches.right;
  return {column, std::move(matches.left), Pick(codes, cells),
          Pick(numbers, Below(cells, numbers.size())),
          PickTexts(texts, Below(cells, texts.size()))};
}

void Cells::Tally(int64_t weight, ColumnInfo& info) const {
  // Most columns have one type, and their range of codes rules the others out.
  uint32_t lowest = kNestedCode;
  uint32_t highest = 0;
  for (const uint32_t code : codes) {
    lowest = std::min(lowest, code - 1);  // Missing values wrap around.
    highest = std::max(highest, code);
  }
  const auto count = [&](uint32_t least, uint32_t most) -> int64_t {
    if (most <= lowest || least > highest) return 0;
    uint32_t found = 0;
    for (const uint32_t code : codes) found += code - least <= most - least ? 1 : 0;
    return weight * found;
  };
  info.nulls += count(kNullCode, kNullCode);
  info.booleans += count(kFalseCode, kTrueCode);
  info.numbers += count(kNumberCode, kNumberCode);
  info.dates += count(kDateCode, kDateCode);
  info.strings += count(kFirstEntry, kLooseCode);
  info.loose_strings += count(kLooseCode, kLooseCode);
  info.nested += count(kNestedCode, kNestedCode);
}

Batch Batch::Take(Indexes rows) const {
  Batch taken = Take(rows, {});
  for (const Cells& cells : columns) {
    if (Cells some = cells.Take(rows); some.size() > 0) taken.columns.push_back(std::move(some));
  }
  return taken;
}

Batch Batch::Take(Indexes rows, Indexes only) const {
  Batch taken = {origin, Pick(ids, rows), Pick(times, rows), Pick(offsets, rows),
                 Pick(arrivals, Below(rows, arrivals.size()))};
  for (const uint32_t column : only) {
    const auto found = std::ranges::find(columns, column, &Cells::column);
    if (found != columns.end()) taken.columns.push_back(found->Take(rows));
  }
  return taken;
}

}  // namespace quern
