#include "mine/search/word_kernels.h"

// Highway compiles this file once for each instruction set, and picks one at run time.
#define HWY_DISABLED_TARGETS (HWY_SSE2 | HWY_SSSE3 | (HWY_AVX3 - 1))
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "mine/search/word_kernels.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace quern::mining::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

constexpr hn::CappedTag<uint64_t, 8> kWide;
constexpr hn::CappedTag<uint32_t, kSlack> kNarrow;

void Select(const WordRows& rows, uint64_t wanted, WordRows& out) {
  const auto [words, weights, size] = rows;
  const auto [out_words, out_weights, ignored] = out;
  const auto bits = hn::Set(kWide, wanted);
  size_t kept = 0;
  for (size_t i = 0; i < size; i += hn::Lanes(kWide)) {
    const auto some = hn::LoadU(kWide, words + i);
    auto keep = hn::Eq(hn::And(some, bits), bits);
    if (size - i < hn::Lanes(kWide)) keep = hn::And(keep, hn::FirstN(kWide, size - i));
    hn::StoreU(hn::Compress(some, keep), kWide, out_words + kept);
    hn::StoreU(hn::Compress(hn::LoadU(kWide, weights + i), keep), kWide, out_weights + kept);
    kept += hn::CountTrue(kWide, keep);
  }
  out.size = kept;
}

// Each pass over the rows counts two vectors of bits, which lie within one half of the word.
void Count(const WordRows& rows, size_t bits, uint32_t* counts) {
  const size_t lanes = hn::Lanes(kNarrow);
  for (size_t first = 0; first < bits; first += 2 * lanes) {
    const auto low_bits = hn::Shl(hn::Set(kNarrow, 1), hn::Iota(kNarrow, first % 32));
    const auto high_bits = hn::ShiftLeftSame(low_bits, static_cast<int>(lanes));
    const char* const halves = reinterpret_cast<const char*>(rows.words) + first / 32 * 4;
    auto low = hn::Zero(kNarrow);
    auto high = hn::Zero(kNarrow);
    for (size_t i = 0; i < rows.size; ++i) {
      uint32_t half = 0;
      hwy::CopyBytes<sizeof half>(halves + i * sizeof(uint64_t), &half);
      const auto word = hn::Set(kNarrow, half);
      const auto weight = hn::Set(kNarrow, static_cast<uint32_t>(rows.weights[i]));
      low = hn::Add(low, hn::IfThenElseZero(hn::TestBit(word, low_bits), weight));
      high = hn::Add(high, hn::IfThenElseZero(hn::TestBit(word, high_bits), weight));
    }
    hn::StoreU(low, kNarrow, counts + first);
    hn::StoreU(high, kNarrow, counts + first + lanes);
  }
}

void Permute(WordRows& rows, const uint8_t* sources, size_t bits) {
  const auto [words, weights, size] = rows;
  const size_t lanes = hn::Lanes(kWide);
  for (size_t i = 0; i < size; i += 2 * lanes) {
    const auto first = hn::LoadU(kWide, words + i);
    const auto second = hn::LoadU(kWide, words + i + lanes);
    auto new_first = hn::Zero(kWide);
    auto new_second = hn::Zero(kWide);
    auto target = hn::Set(kWide, 1);
    for (size_t bit = 0; bit < bits; ++bit) {
      const auto source = hn::Set(kWide, uint64_t{1} << sources[bit]);
      new_first = hn::IfThenElse(hn::TestBit(first, source), hn::Or(new_first, target), new_first);
      new_second =
          hn::IfThenElse(hn::TestBit(second, source), hn::Or(new_second, target), new_second);
      target = hn::Add(target, target);
    }
    hn::StoreU(new_first, kWide, words + i);
    hn::StoreU(new_second, kWide, words + i + lanes);
  }
}

size_t SumSupersets(uint32_t* table, size_t bits, uint32_t least) {
  const size_t lanes = hn::Lanes(kNarrow);
  const size_t size = size_t{1} << bits;
  for (size_t step = lanes; step < size; step *= 2) {
    for (size_t block = 0; block < size; block += 2 * step) {
      for (uint32_t* at = table + block; at < table + block + step; at += lanes) {
        hn::StoreU(hn::Add(hn::LoadU(kNarrow, at), hn::LoadU(kNarrow, at + step)), kNarrow, at);
      }
    }
  }
  const auto index = hn::Iota(kNarrow, 0);
  size_t reached = 0;
  for (uint32_t* at = table; at < table + size; at += lanes) {
    auto sums = hn::LoadU(kNarrow, at);
#pragma GCC unroll 4
    for (uint32_t step = 1; step < lanes; step *= 2) {
      const auto bit = hn::Set(kNarrow, step);
      const auto partners =
          hn::TableLookupLanes(sums, hn::IndicesFromVec(kNarrow, hn::Or(index, bit)));
      sums = hn::Add(sums, hn::IfThenZeroElse(hn::TestBit(index, bit), partners));
    }
    hn::StoreU(sums, kNarrow, at);
    reached += hn::CountTrue(kNarrow, hn::Ge(sums, hn::Set(kNarrow, least)));
  }
  return reached;
}

WordKernels Kernels() { return {Select, Count, Permute, SumSupersets}; }

}  // namespace
}  // namespace quern::mining::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace quern::mining {

HWY_EXPORT(Kernels);

WordKernels BestWordKernels() { return HWY_DYNAMIC_DISPATCH(Kernels)(); }

}  // namespace quern::mining
#endif
