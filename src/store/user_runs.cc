#include "store/user_runs.h"

#include <algorithm>

namespace quern {

RunList::RunList(const Segment& segment, Indexes codes)
    : segment_(&segment), codes_(codes), ids_(segment.run_ids()), starts_(segment.run_starts()) {}

RunList::RunList(const Segment& segment, Indexes codes, Indexes runs)
    : segment_(&segment),
      codes_(codes),
      own_ids_(Pick(segment.run_ids(), runs)),
      own_starts_(runs.size() + 1),
      begins_(Pick(segment.run_starts(), runs)),
      ids_(own_ids_),
      starts_(own_starts_) {
  const Indexes stored = segment.run_starts();
  own_starts_[0] = 0;
  for (size_t i = 0; i < runs.size(); ++i) {
    own_starts_[i + 1] = own_starts_[i] + stored[runs[i] + 1] - begins_[i];
  }
}

std::vector<RunList> RunList::Of(const Segment& segment, Indexes codes, uint64_t identity_version) {
  std::vector<RunList> lists;
  if (segment.stored().identity_version == identity_version) {
    lists.push_back(RunList(segment, codes));
    return lists;
  }
  // Taking out both runs of each pair that is out of order takes at most twice as many as needed.
  const Buffer<uint32_t> run_codes = Pick(codes, segment.run_ids());
  Buffer<uint32_t> ordered;
  ordered.reserve(run_codes.size());
  Buffer<SortItem> strays;
  for (uint32_t run = 0; run < run_codes.size(); ++run) {
    if (ordered.empty() || run_codes[ordered.back()] <= run_codes[run]) {
      ordered.push_back(run);
    } else {
      strays.push_back({ordered.back(), run_codes[ordered.back()]});
      strays.push_back({run, run_codes[run]});
      ordered.pop_back();
    }
  }
  if (strays.empty()) {
    lists.push_back(RunList(segment, codes));
    return lists;
  }
  if (!ordered.empty()) lists.push_back(RunList(segment, codes, ordered));
  Sort(strays);
  ordered.clear();
  for (const SortItem& stray : strays) ordered.push_back(stray.tag);
  lists.push_back(RunList(segment, codes, ordered));
  return lists;
}

size_t RunList::Seek(uint32_t wanted, size_t from) const {
  size_t step = 64;
  for (; from + step < ids_.size() && code(from + step) < wanted; step *= 2) from += step;
  const Indexes near = ids_.subspan(from, std::min(step, ids_.size() - from));
  const auto found =
      std::ranges::partition_point(near, [&](uint32_t id) { return codes_[id] < wanted; });
  return from + (found - near.begin());
}

std::vector<uint32_t> CutUsers(std::span<const RunList* const> lists, uint32_t first, uint32_t end,
                               uint64_t rows) {
  // Every list gives the code of each row that is a multiple of `stride`.
  const uint64_t stride = std::max<uint64_t>(1, rows / (lists.size() + 3));
  std::vector<uint32_t> samples;
  for (const RunList* list : lists) {
    size_t run = list->Seek(first);
    const uint32_t limit = list->start(list->Seek(end, run));
    for (uint64_t row = list->start(run) + stride - 1; row < limit; row += stride) {
      run = list->RunOf(row, run);
      samples.push_back(list->code(run));
    }
  }
  std::ranges::sort(samples);
  std::vector<uint32_t> ends;
  const size_t step = std::max<uint64_t>(1, rows / stride);
  for (size_t next = step; next < samples.size(); next += step) {
    const uint32_t last = samples[next - 1];
    next = Gallop<uint32_t>(samples, next, last + 1);
    if (next < samples.size()) ends.push_back(last + 1);
  }
  ends.push_back(end);
  return ends;
}

}  // namespace quern
