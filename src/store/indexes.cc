#include "store/indexes.h"

#include <hwy/contrib/sort/vqsort.h>

#include <numeric>

#include "store/vectorised.h"

namespace quern {

QUERN_VECTORISED Buffer<uint32_t> Sequence(size_t count) {
  Buffer<uint32_t> numbers(count);
  std::iota(numbers.begin(), numbers.end(), 0U);
  return numbers;
}

QUERN_VECTORISED bool StrictlyAscending(Indexes values) {
  uint32_t falls = 0;  // With no early exit, the loop is vectorised.
  for (size_t i = 1; i < values.size(); ++i) falls |= values[i] <= values[i - 1] ? 1 : 0;
  return falls == 0;
}

Matches Intersect(Indexes left, Indexes right) {
  const size_t most = std::min(left.size(), right.size());
  Matches matches = {Buffer<uint32_t>(most), Buffer<uint32_t>(most)};
  const bool lopsided = std::max(left.size(), right.size()) > 8 * most;
  size_t count = 0;
  for (size_t i = 0, j = 0; i < left.size() && j < right.size();) {
    const uint32_t a = left[i];
    const uint32_t b = right[j];
    matches.left[count] = i;
    matches.right[count] = j;
    count += a == b ? 1 : 0;
    i += a <= b ? 1 : 0;
    j += b <= a ? 1 : 0;
    if (lopsided) {
      i = Gallop(left, i, b);
      j = Gallop(right, j, a);
    }
  }
  matches.left.resize(count);
  matches.right.resize(count);
  return matches;
}

void Sort(std::span<SortItem> items) {
  hwy::VQSort(reinterpret_cast<hwy::uint128_t*>(items.data()), items.size(), hwy::SortAscending());
}

}  // namespace quern
