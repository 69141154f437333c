#include "store/user_gather.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <limits>
#include <tuple>

namespace quern {

UserGather::UserGather(std::vector<const RunList*> lists, RowFilter filter,
                       uint64_t identity_version)
    : lists_(std::move(lists)), filter_(std::move(filter)), next_runs_(lists_.size()) {
  int64_t latest = std::numeric_limits<int64_t>::min();
  for (const RunList* list : lists_) {
    const StoredSegment& segment = list->segment().stored();
    in_time_order_ = in_time_order_ && segment.table == Table::kEvents &&
                     segment.identity_version == identity_version && segment.min_time > latest;
    latest = segment.max_time;
  }
}

void UserGather::AddRuns(const RunList& list, size_t from, size_t to, uint32_t first_code) {
  const size_t added = runs_.size();
  runs_.resize(added + to - from);
  const std::span<Run> runs = std::span(runs_).subspan(added);
  Slice slice = {&list.segment(), list.begin(from), 0};
  for (size_t run = from; run < to; ++run) {
    const uint32_t begin = list.begin(run);
    const uint32_t size = list.start(run + 1) - list.start(run);
    runs[run - from] = {list.code(run) - first_code, begin, size};
    slice.begin = std::min(slice.begin, begin);
    slice.end = std::max(slice.end, begin + size);
  }
  // Reading a few rows too many is cheaper than listing the right ones.
  if (slice.end - slice.begin <= 4 * size_t{list.start(to) - list.start(from)}) {
    for (Run& run : runs) run.begin += joined_size_ - slice.begin;
  } else {
    std::ranges::sort(runs, {}, &Run::begin);
    for (Run& run : runs) {
      const uint32_t begin = std::exchange(run.begin, joined_size_ + slice.list.size());
      for (uint32_t row = begin; row < begin + run.size; ++row) slice.list.push_back(row);
    }
  }
  joined_size_ += slice.rows().size();
  slices_.push_back(std::move(slice));
}

// Makes the runs count only the marked rows.
void UserGather::KeepOnly(std::span<const uint8_t> marks) {
  mark_words_.resize(marks.size() / 8 + 1);
  mark_words_.back() = 0;
  std::memcpy(mark_words_.data(), marks.data(), marks.size());
  counts_.resize(mark_words_.size());
  uint32_t total = 0;
  for (size_t i = 0; i < counts_.size(); ++i) {
    counts_[i] = std::exchange(total, total + std::popcount(mark_words_[i]));
  }
  const auto marked_before = [&](uint32_t row) -> uint32_t {
    const uint64_t below = (uint64_t{1} << (row % 8 * 8)) - 1;
    return counts_[row / 8] + std::popcount(mark_words_[row / 8] & below);
  };
  size_t kept = 0;
  for (const Run run : runs_) {
    const uint32_t begin = marked_before(run.begin);
    const uint32_t size = marked_before(run.begin + run.size) - begin;
    runs_[kept] = {run.user, begin, size};
    kept += size > 0 ? 1 : 0;
  }
  runs_.resize(kept);
}

// A stable counting sort.
void UserGather::SortRuns(uint32_t users) {
  counts_.assign(users, 0);
  for (const Run& run : runs_) ++counts_[run.user];
  uint32_t before = 0;
  for (uint32_t& count : counts_) before += std::exchange(count, before);
  sorted_.resize(runs_.size());
  for (const Run& run : runs_) sorted_[counts_[run.user]++] = run;
}

// Each run is in order, so only the seams between runs need a look.
void UserGather::SortByTime(const SegmentRows& joined, Buffer<uint32_t>& order) const {
  const Buffer<double> times = joined.Times();
  Buffer<uint64_t> arrivals;
  const auto earlier = [&](uint32_t a, uint32_t b) {
    return std::tie(times[a], arrivals[a]) < std::tie(times[b], arrivals[b]);
  };
  uint32_t row = 0;
  for (size_t run = 0; run < sorted_.size();) {
    const uint32_t first = row;
    bool ordered = true;
    row += sorted_[run++].size;
    for (; run < sorted_.size() && sorted_[run].user == sorted_[run - 1].user; ++run) {
      ordered &= times[order[row - 1]] < times[order[row]];
      row += sorted_[run].size;
    }
    if (ordered) continue;
    if (arrivals.empty()) arrivals = joined.Arrivals();
    std::stable_sort(order.begin() + first, order.begin() + row, earlier);
  }
}

UserRows UserGather::Gather(uint32_t first, uint32_t end) {
  slices_.clear();
  runs_.clear();
  joined_size_ = 0;
  for (size_t i = 0; i < lists_.size(); ++i) {
    const size_t from = first == next_code_ ? next_runs_[i] : lists_[i]->Seek(first);
    next_runs_[i] = lists_[i]->Seek(end, from);
    if (next_runs_[i] > from) AddRuns(*lists_[i], from, next_runs_[i], first);
  }
  next_code_ = end;
  const SegmentRows joined(std::move(slices_));
  const std::vector<uint8_t> marks = filter_.Marks(joined.slices());
  if (!marks.empty()) KeepOnly(marks);
  SortRuns(end - first);

  // As in Segment::ReadIds, a run writes past its end to save an unpredictable branch.
  constexpr uint32_t kStride = 16;
  Buffer<uint32_t> order(joined_size_ + kStride);
  Buffer<uint32_t> users(sorted_.size() + 1);
  Buffer<uint32_t> starts(sorted_.size() + 1);
  uint32_t rows = 0;
  size_t count = 0;
  uint32_t previous = end - first;
  for (const Run run : sorted_) {
    users[count] = first + run.user;
    starts[count] = rows;
    count += std::exchange(previous, run.user) != run.user ? 1 : 0;
    for (uint32_t done = 0; done < run.size; done += kStride) {
      uint32_t* const out = &order[rows + done];
      for (uint32_t i = 0; i < kStride; ++i) out[i] = run.begin + done + i;
    }
    rows += run.size;
  }
  starts[count] = rows;
  users.resize(count);
  starts.resize(count + 1);
  order.resize(rows);

  if (!marks.empty()) order = Pick(MarkedPositions(marks), order);
  if (!in_time_order_ && count < sorted_.size()) SortByTime(joined, order);
  return {joined.slices().size() == 1 ? joined.Select(order) : joined.Reorder(std::move(order)),
          std::move(users), std::move(starts)};
}

SegmentRows ChooseProfiles(const UserRows& profiles, Indexes canonical_ids) {
  if (profiles.rows.size() == profiles.users.size()) return profiles.rows;
  const Buffer<uint32_t> ids = profiles.rows.Ids();
  Buffer<uint32_t> chosen(profiles.users.size());
  for (size_t i = 0; i < chosen.size(); ++i) {
    chosen[i] = std::find(&ids[profiles.starts[i]], &ids[profiles.starts[i + 1] - 1],
                          canonical_ids[profiles.users[i] - kFirstEntry]) -
                ids.data();
  }
  return profiles.rows.Select(chosen);
}

}  // namespace quern
