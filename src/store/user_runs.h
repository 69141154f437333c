// Finds the rows of a range of users.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "store/segment.h"

namespace quern {

// Runs of one segment, in the order of their users' codes.
class RunList {
 public:
  // A segment was in that order when written, and then this is one list that costs nothing. Links
  // since then move some runs, and those make a second list. `codes` is by stored id.
  static std::vector<RunList> Of(const Segment& segment, Indexes codes, uint64_t identity_version);

  RunList(RunList&&) = default;

  const Segment& segment() const { return *segment_; }
  // Whether the runs are all of the segment's, in their stored order.
  bool whole() const { return begins_.empty(); }

  uint32_t code(size_t run) const { return codes_[ids_[run]]; }
  uint32_t begin(size_t run) const { return whole() ? starts_[run] : begins_[run]; }
  // How many rows the runs before this one have.
  uint32_t start(size_t run) const { return starts_[run]; }

  // The first run, from `from` on, whose code is not below `wanted`.
  size_t Seek(uint32_t wanted, size_t from = 0) const;
  // The run, from `from` on, that has the list's row number `row`.
  size_t RunOf(uint32_t row, size_t from) const { return Gallop(starts_, from, row + 1) - 1; }

 private:
  RunList(const Segment& segment, Indexes codes);
  RunList(const Segment& segment, Indexes codes, Indexes runs);

  const Segment* segment_;
  Indexes codes_;
  Buffer<uint32_t> own_ids_;
  Buffer<uint32_t> own_starts_;
  Buffer<uint32_t> begins_;
  Indexes ids_;
  Indexes starts_;
};

// Cuts the codes from `first` to `end` into ranges of about `rows` rows. Returns where each ends.
std::vector<uint32_t> CutUsers(std::span<const RunList* const> lists, uint32_t first, uint32_t end,
                               uint64_t rows);

}  // namespace quern
