#include "store/indexes.h"

#include <hwy/contrib/sort/vqsort.h>

#include <numeric>

// Highway compiles this file once for each instruction set, and picks one at run time.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "store/indexes.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace quern::HWY_NAMESPACE {

size_t CompressMarked(const uint8_t* marks, size_t size, uint32_t* positions) {
  namespace hn = hwy::HWY_NAMESPACE;
  const hn::ScalableTag<uint32_t> words;
  const hn::Rebind<uint8_t, decltype(words)> bytes;
  const size_t lanes = hn::Lanes(words);
  size_t count = 0;
  size_t at = 0;
  for (; at + lanes <= size; at += lanes) {
    const auto marked = hn::Ne(hn::PromoteTo(words, hn::LoadU(bytes, marks + at)), hn::Zero(words));
    hn::StoreU(hn::Compress(hn::Iota(words, at), marked), words, positions + count);
    count += hn::CountTrue(words, marked);
  }
  for (; at < size; ++at) {
    if (marks[at] != 0) positions[count++] = at;
  }
  return count;
}

}  // namespace quern::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace quern {

HWY_EXPORT(CompressMarked);

Buffer<uint32_t> MarkedPositions(std::span<const uint8_t> marks) {
  Buffer<uint32_t> positions(marks.size());
  positions.resize(
      HWY_DYNAMIC_DISPATCH(CompressMarked)(marks.data(), marks.size(), positions.data()));
  return positions;
}

Buffer<uint32_t> Sequence(size_t count) {
  Buffer<uint32_t> numbers(count);
  std::iota(numbers.begin(), numbers.end(), 0U);
  return numbers;
}

bool StrictlyAscending(Indexes values) {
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
#endif
