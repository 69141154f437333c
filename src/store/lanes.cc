#include "store/lanes.h"

// Highway compiles this file once for each instruction set, and picks one at run time.
#define HWY_DISABLED_TARGETS (HWY_SSE2 | HWY_SSSE3 | HWY_AVX3_ZEN4 | HWY_AVX3_SPR | HWY_AVX10_2)
#define HWY_WANT_AVX3_DL
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "store/lanes.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace quern::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

constexpr bool kCompressesBytes = HWY_TARGET == HWY_AVX3_DL;

bool CompressesBytes() { return kCompressesBytes; }

template <typename Tag>
auto MaskOf(Tag tag, const uint8_t* marks) {
  const hn::Rebind<uint8_t, Tag> bytes;
  const auto marked = hn::Ne(hn::LoadU(bytes, marks), hn::Zero(bytes));
  if constexpr (sizeof(hn::TFromD<Tag>) == 1) {
    return marked;
  } else {
    return hn::PromoteMaskTo(tag, bytes, marked);
  }
}

// Those of a whole vector of marks. `out` has room for all, and the result is the end of those set.
uint32_t* AppendPositions(const uint8_t* marks, uint32_t first, uint32_t* out) {
  const hn::ScalableTag<uint8_t> bytes;
  const hn::ScalableTag<uint32_t> words;
  const size_t lanes = hn::Lanes(words);
#if HWY_TARGET == HWY_AVX3_DL
  const hn::Half<decltype(bytes)> half;
  const hn::Half<decltype(half)> quarter;
  const auto store = [&](auto places, uint32_t* to) {
    const auto base = hn::Set(words, first);
    hn::StoreU(hn::Add(base, hn::PromoteTo(words, hn::LowerHalf(quarter, places))), words, to);
    hn::StoreU(hn::Add(base, hn::PromoteTo(words, hn::UpperHalf(quarter, places))), words,
               to + lanes);
  };
  const auto marked = MaskOf(bytes, marks);
  const auto places = hn::Compress(hn::Iota(bytes, 0), marked);
  store(hn::LowerHalf(half, places), out);
  store(hn::UpperHalf(half, places), out + (2 * lanes));
  return out + hn::CountTrue(bytes, marked);
#else
  for (size_t at = 0; at < hn::Lanes(bytes); at += lanes) {
    const auto marked = MaskOf(words, marks + at);
    hn::StoreU(hn::Compress(hn::Iota(words, first + at), marked), words, out);
    out += hn::CountTrue(words, marked);
  }
  return out;
#endif
}

Buffer<uint32_t> MarkedPositionsLanes(std::span<const uint8_t> marks, uint32_t first) {
  const size_t lanes = hn::Lanes(hn::ScalableTag<uint8_t>());
  Buffer<uint32_t> positions(marks.size());
  uint32_t* out = positions.data();
  size_t at = 0;
  for (; at + lanes <= marks.size(); at += lanes)
    out = AppendPositions(&marks[at], first + at, out);
  for (; at < marks.size(); ++at) {
    *out = first + at;
    out += marks[at] != 0 ? 1 : 0;
  }
  positions.resize(out - positions.data());
  return positions;
}

Buffer<uint8_t> SpreadHalvesLanes(const uint8_t* pairs, size_t begin, size_t end) {
  const hn::ScalableTag<uint16_t> shorts;
  const hn::ScalableTag<uint8_t> bytes;
  const hn::Rebind<uint8_t, decltype(shorts)> packed;
  Buffer<uint8_t> spread(end - begin);
  uint8_t* out = spread.data();
  if (begin % 2 != 0 && begin < end) *out++ = pairs[begin++ / 2] >> 4;
  for (const size_t lanes = hn::Lanes(bytes); begin + lanes <= end; begin += lanes, out += lanes) {
    __builtin_prefetch(pairs + (begin / 2) + kFetchAhead);
    const auto both = hn::PromoteTo(shorts, hn::LoadU(packed, pairs + (begin / 2)));
    const auto apart = hn::And(hn::Or(both, hn::ShiftLeft<4>(both)), hn::Set(shorts, 0x0F0F));
    hn::StoreU(hn::BitCast(bytes, apart), bytes, out);
  }
  for (; begin < end; ++begin) *out++ = pairs[begin / 2] >> (begin % 2 * 4) & 0xF;
  return spread;
}

template <typename Item>
void CompressItems(const void* array, std::span<const uint8_t> marks, void* to) {
  const hn::ScalableTag<Item> tag;
  const auto* const items = static_cast<const Item*>(array);
  auto* out = static_cast<Item*>(to);
  size_t at = 0;
  if constexpr (kCompressesBytes) {
    for (const size_t lanes = hn::Lanes(tag); at + lanes <= marks.size(); at += lanes) {
      __builtin_prefetch(items + at + (kFetchAhead / sizeof(Item)));
      const auto marked = MaskOf(tag, &marks[at]);
      hn::StoreU(hn::Compress(hn::LoadU(tag, items + at), marked), tag, out);
      out += hn::CountTrue(tag, marked);
    }
  }
  for (; at < marks.size(); ++at) {
    *out = items[at];
    out += marks[at] != 0 ? 1 : 0;
  }
}

Buffer<uint8_t> MarkedItemsLanes(const void* items, size_t item_size,
                                 std::span<const uint8_t> marks, size_t count) {
  Buffer<uint8_t> kept((count * item_size) + hn::Lanes(hn::ScalableTag<uint8_t>()));
  if (item_size == 1) CompressItems<uint8_t>(items, marks, kept.data());
  if (item_size == 2) CompressItems<uint16_t>(items, marks, kept.data());
  if (item_size == 4) CompressItems<uint32_t>(items, marks, kept.data());
  return kept;
}

}  // namespace
}  // namespace quern::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace quern {

HWY_EXPORT(CompressesBytes);
HWY_EXPORT(MarkedPositionsLanes);
HWY_EXPORT(SpreadHalvesLanes);
HWY_EXPORT(MarkedItemsLanes);

Buffer<uint32_t> MarkedPositions(std::span<const uint8_t> marks, uint32_t first) {
  return HWY_DYNAMIC_DISPATCH(MarkedPositionsLanes)(marks, first);
}

Buffer<uint8_t> SpreadHalves(const uint8_t* pairs, size_t begin, size_t end) {
  return HWY_DYNAMIC_DISPATCH(SpreadHalvesLanes)(pairs, begin, end);
}

// A step takes 64 bytes, and costs as much as picking three items.
bool CompressingPays(size_t item_size, size_t count, size_t rows) {
  return count * 64 > 3 * rows * item_size && HWY_DYNAMIC_DISPATCH(CompressesBytes)();
}

Buffer<uint8_t> MarkedItems(const void* items, size_t item_size, std::span<const uint8_t> marks,
                            size_t count) {
  return HWY_DYNAMIC_DISPATCH(MarkedItemsLanes)(items, item_size, marks, count);
}

}  // namespace quern
#endif
