#include "behavior/timeline.h"

#include <bit>

namespace quern {

uint32_t Timeline::FindInIndex(uint32_t like, uint32_t mask, uint32_t from) {
  uint64_t first = Place(like, end_);
  for (; mask != 0; mask &= mask - 1) {
    const uint32_t mark = mask & -mask;
    std::vector<uint64_t>& places = places_[std::countr_zero(mask)];
    if ((indexed_ & mark) == 0) {
      indexed_ |= mark;
      places.clear();
      for (uint32_t row = Find(mark, begin_); row < end_; row = Find(mark, row + 1)) {
        places.push_back(Place(row, row));
      }
      std::ranges::sort(places);
    }
    const auto found = std::ranges::lower_bound(places, Place(like, from));
    if (found != places.end()) first = std::min(first, *found);
  }
  return static_cast<uint32_t>(first);
}

}  // namespace quern
