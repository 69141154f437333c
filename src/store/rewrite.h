// Makes new segments of the live rows of old ones.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <utility>
#include <vector>

#include "store/partition.h"
#include "store/segment_rows.h"
#include "store/transaction.h"

namespace quern {

// Segments of one table and month, by their positions in the manifest.
using SegmentGroup = std::vector<uint32_t>;
using SegmentGroupKey = std::pair<Table, int64_t>;

std::map<SegmentGroupKey, SegmentGroup> SegmentGroups(const Manifest& manifest);

// Those of up to `count` rows from `begin` that are not deleted.
SegmentRows LiveRows(const Segment& segment, uint32_t begin, uint32_t count);

struct SegmentRewrite {
  Resources resources;
  UserOrder order;
  // Any thread may call these three, and `poll` may throw.
  std::function<BlobWriter&()> new_file;
  std::function<void()> poll;
  std::function<void(Batch&)> edit = [](Batch&) {};
};

// `inputs` are of one group.
std::vector<WrittenSegment> RewriteSegments(const StoreDirectory& directory, const Version& version,
                                            Indexes inputs, const SegmentRewrite& rewrite);

// Keeps other rewrites out. Null if one is under way and `wait` is not set.
std::unique_ptr<FileLock> LockCompaction(const StoreDirectory& directory, bool wait);

}  // namespace quern
