#include "store/user_gather.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <limits>
#include <tuple>

namespace quern {
namespace {

// A reducer gets a user with more rows than this in several calls, whose edges must not move.
constexpr uint32_t kMostRowsThinned = 1'000'000;

}  // namespace

UserGather::UserGather(std::vector<const RunList*> lists, RowFilter filter,
                       uint64_t identity_version)
    : lists_(std::move(lists)), filter_(std::move(filter)), next_runs_(lists_.size()) {
  int64_t latest = std::numeric_limits<int64_t>::min();
  for (const RunList* list : lists_) {
    const StoredSegment& segment = list->segment().stored();
    in_time_order_ = in_time_order_ && segment.table == Table::kEvents &&
                     segment.identity_version == identity_version && segment.min_time > latest;
    latest = segment.max_time;
    excluded_.push_back(filter_.Excludes(list->segment()));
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

void UserGather::KeepUsers(Indexes chosen, uint32_t first, uint32_t end) {
  Buffer<uint8_t> marks = NewMarks(end - first, 0);
  for (const uint32_t code : chosen) marks[code - first] = 1;
  size_t kept = 0;
  for (const Run run : runs_) {
    runs_[kept] = run;
    kept += marks[run.user];
  }
  runs_.resize(kept);
}

// Empty if every row is kept.
Buffer<uint8_t> UserGather::MarkRows(uint32_t users) const {
  Buffer<uint8_t> kept = filter_.Marks(slices_);
  if (joined_size_ > kMostRowsThinned) return kept;
  Buffer<uint8_t> needed = filter_.Needed(slices_);
  // Rows that are listed cost more to read, so enough of them must go.
  if (CountMarks(needed) >= needed.size() / 4 * 3) return kept;
  // A user's first row starts their first run or, if runs overlap in time, any of them.
  Buffer<uint8_t> unseen = NewMarks(users, 1);
  for (const Run run : runs_) {
    uint32_t row = run.begin;
    if (!kept.empty() && kept[row] == 0) {
      row = std::find(&kept[row], kept.data() + row + run.size, 1) - kept.data();
      if (row == run.begin + run.size) continue;
    }
    needed[row] |= std::exchange(unseen[run.user], in_time_order_ ? 0 : 1);
  }
  KeepMarks(kept, needed.data());
  return needed;
}

// Makes the slices and the runs count only the marked rows.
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
  for (Slice& slice : slices_) {
    const size_t size = slice.rows().size();
    slice = slice.Keep(marks.first(size));
    marks = marks.subspan(size);
  }
}

// A stable counting sort.
void UserGather::SortRuns(uint32_t users) {
  if (std::ranges::is_sorted(runs_, {}, &Run::user)) return sorted_.swap(runs_);
  counts_.assign(users, 0);
  for (const Run& run : runs_) ++counts_[run.user];
  uint32_t before = 0;
  for (uint32_t& count : counts_) before += std::exchange(count, before);
  sorted_.resize(runs_.size());
  for (const Run& run : runs_) sorted_[counts_[run.user]++] = run;
}

// Each run is in order, so only the seams between runs need a look.
Buffer<uint32_t> UserGather::SortByTime(const SegmentRows& joined, uint32_t rows) const {
  const RowOrder by_user(sorted_, rows);
  Buffer<uint32_t> order(by_user.list().begin(), by_user.list().end());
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
  return order;
}

UserRows UserGather::Gather(uint32_t first, uint32_t end, std::optional<Indexes> chosen) {
  slices_.clear();
  runs_.clear();
  joined_size_ = 0;
  for (size_t i = 0; i < lists_.size(); ++i) {
    if (excluded_[i]) continue;
    const size_t from = first == next_code_ ? next_runs_[i] : lists_[i]->Seek(first);
    next_runs_[i] = lists_[i]->Seek(end, from);
    if (next_runs_[i] > from) AddRuns(*lists_[i], from, next_runs_[i], first);
  }
  next_code_ = end;
  if (chosen) KeepUsers(*chosen, first, end);
  if (const Buffer<uint8_t> marks = MarkRows(end - first); !marks.empty()) KeepOnly(marks);
  SortRuns(end - first);

  UserRows found = {SegmentRows(std::move(slices_)), Buffer<uint32_t>(sorted_.size() + 1),
                    Buffer<uint32_t>(sorted_.size() + 1)};
  uint32_t rows = 0;
  size_t count = 0;
  uint32_t previous = end - first;
  bool moved = false;
  for (const Run run : sorted_) {
    found.users[count] = first + run.user;
    found.starts[count] = rows;
    count += std::exchange(previous, run.user) != run.user ? 1 : 0;
    moved |= run.begin != rows;
    rows += run.size;
  }
  found.starts[count] = rows;
  found.users.resize(count);
  found.starts.resize(count + 1);

  if (!in_time_order_ && count < sorted_.size()) {
    found.rows = found.rows.Reorder(RowOrder(SortByTime(found.rows, rows)));
  } else if (moved || rows != found.rows.size()) {
    found.rows = found.rows.Reorder(RowOrder(std::move(sorted_), rows));
  }
  return found;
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
