// Puts the rows of a range of users in order, across segments and merged ids.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "store/row_filter.h"
#include "store/segment_rows.h"
#include "store/user_runs.h"

namespace quern {

struct UserRows {
  SegmentRows rows;
  Buffer<uint32_t> users;  // As in RowBatch.
  Buffer<uint32_t> starts;
};

class UserGather {
 public:
  // `lists` are in the order of their segments' first times. `identity_version` is the store's.
  UserGather(std::vector<const RunList*> lists, RowFilter filter, uint64_t identity_version);

  std::span<const RunList* const> lists() const { return lists_; }

  // Each user's rows by time, then by arrival. Cheapest when `first` is the last call's `end`.
  // If `chosen` is set, other users are left out.
  UserRows Gather(uint32_t first, uint32_t end, std::optional<Indexes> chosen = {});

 private:
  // Its user counts from the first of the range, and its rows are in the joined slices.
  using Run = RowRun;

  void AddRuns(const RunList& list, size_t from, size_t to, uint32_t first_code);
  void KeepUsers(Indexes chosen, uint32_t first, uint32_t end);
  Buffer<uint8_t> MarkRows(uint32_t users) const;
  void KeepOnly(std::span<const uint8_t> marks);
  void SortRuns(uint32_t users);
  Buffer<uint32_t> SortByTime(const SegmentRows& joined, uint32_t rows) const;

  const std::vector<const RunList*> lists_;
  const RowFilter filter_;
  bool in_time_order_ = true;   // Whether joining a user's runs list by list is all it takes.
  std::vector<bool> excluded_;  // For each list, whether the filter keeps none of its rows.
  uint32_t next_code_ = 0;
  std::vector<size_t> next_runs_;

  // Of the call at hand.
  std::vector<Slice> slices_;
  uint32_t joined_size_ = 0;
  Buffer<Run> runs_;
  Buffer<Run> sorted_;
  Buffer<uint32_t> counts_;
  Buffer<uint64_t> mark_words_;
};

// One row for each user: that of the canonical id if it has one, and otherwise the last.
SegmentRows ChooseProfiles(const UserRows& profiles, Indexes canonical_ids);

}  // namespace quern
