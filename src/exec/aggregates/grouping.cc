#include "exec/aggregates/grouping.h"

#include <algorithm>
#include <numeric>

#include "store/indexes.h"

namespace quern {

Buffer<uint32_t> SortByKey(Indexes keys, uint32_t count, Buffer<uint32_t>& rows) {
  Buffer<uint32_t> starts(count + 2, 0);
  for (const uint32_t key : keys) ++starts[key + 2];
  std::inclusive_scan(starts.begin(), starts.end(), starts.begin());
  rows.resize(keys.size());
  for (uint32_t row = 0; row < keys.size(); ++row) rows[starts[keys[row] + 1]++] = row;
  starts.pop_back();
  return starts;
}

Grouping Grouping::ByIds(Buffer<uint32_t> ids, uint32_t count) {
  Grouping grouping;
  grouping.count_ = count;
  grouping.ids_ = std::move(ids);
  return grouping;
}

Grouping Grouping::ByRanges(Buffer<uint32_t> starts) {
  Grouping grouping;
  grouping.count_ = starts.size() - 1;
  grouping.by_ranges_ = true;
  grouping.runs_ = Runs{Sequence(grouping.count_), std::move(starts)};
  return grouping;
}

Indexes Grouping::ids() {
  if (!ids_) ids_ = RangeNumbers(runs().starts);
  return *ids_;
}

const Runs& Grouping::runs() {
  if (runs_) return *runs_;
  // Numbers the groups that are present, so that the cost follows the rows and not `count_`.
  thread_local Buffer<uint32_t> places;
  if (places.size() < count_) places.resize(count_, kNoRow);
  Runs runs;
  const Indexes groups = ids();
  Buffer<uint32_t> keys(groups.size());
  for (size_t row = 0; row < keys.size(); ++row) {
    uint32_t& place = places[groups[row]];
    if (place == kNoRow) {
      place = runs.groups.size();
      runs.groups.push_back(groups[row]);
    }
    keys[row] = place;
  }
  for (const uint32_t group : runs.groups) places[group] = kNoRow;
  runs.starts = SortByKey(keys, runs.groups.size(), runs.rows);
  if (std::ranges::is_sorted(keys)) runs.rows.clear();
  return runs_.emplace(std::move(runs));
}

void GroupedSlots::Append(Indexes groups) {
  owners_.insert(owners_.end(), groups.begin(), groups.end());
}

Runs GroupedSlots::Find(Indexes groups) {
  if (sorted_.size() != owners_.size()) {
    starts_ = SortByKey(owners_, std::ranges::max(owners_) + 1, sorted_);
  }
  Runs runs{{groups.begin(), groups.end()}, {0}, {}};
  for (const uint32_t group : groups) {
    if (group + 1 < starts_.size()) {
      runs.rows.insert(runs.rows.end(), sorted_.begin() + starts_[group],
                       sorted_.begin() + starts_[group + 1]);
    }
    runs.starts.push_back(runs.rows.size());
  }
  return runs;
}

}  // namespace quern
