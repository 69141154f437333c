#include "exec/columns/kernels.h"

#include <algorithm>
#include <array>

#include "base/vector.h"

// Highway compiles this file once for each instruction set, and picks one at run time.
#define HWY_DISABLED_TARGETS (HWY_SSE2 | HWY_SSSE3 | (HWY_AVX3 - 1))
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "exec/columns/kernels.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace quern::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

Buffer<double> RoundDownLanes(std::span<const double> numbers, double size, double offset) {
  const hn::ScalableTag<double> tag;
  const size_t lanes = hn::Lanes(tag);
  Buffer<double> result(numbers.size() + lanes);
  const auto sizes = hn::Set(tag, size);
  const auto offsets = hn::Set(tag, offset);
  for (size_t i = 0; i < numbers.size(); i += lanes) {
    const auto x = i + lanes <= numbers.size() ? hn::LoadU(tag, &numbers[i])
                                               : hn::LoadN(tag, &numbers[i], numbers.size() - i);
    const auto steps = hn::Floor(hn::Div(hn::Sub(x, offsets), sizes));
    hn::StoreU(hn::Add(hn::Mul(steps, sizes), offsets), tag, &result[i]);
  }
  result.resize(numbers.size());
  return result;
}

void CountIdsLanes(Indexes ids, std::span<uint64_t> counts) {
  const hn::ScalableTag<uint8_t> tag;
  const size_t lanes = hn::Lanes(tag);
  if (counts.size() <= std::min<size_t>(lanes / 2, 128) && ids.size() >= 16 * lanes) {
    // A comparison takes a whole vector of ids, so a few passes beat one addition for each.
    Buffer<uint8_t> narrow(ids.size() / lanes * lanes);
    uint8_t* __restrict const bytes = narrow.data();
    const size_t size = narrow.size();
    for (size_t i = 0; i < size; ++i) bytes[i] = ids[i];
    for (size_t id = 0; id < counts.size(); ++id) {
      size_t count = 0;
      for (size_t i = 0; i < size; i += lanes) {
        count += hn::CountTrue(tag, hn::Eq(hn::LoadU(tag, bytes + i), hn::Set(tag, id)));
      }
      counts[id] += count;
    }
    ids = ids.subspan(size);
  }
  // Neighbouring rows are often of one group, and each increment would wait for the one before.
  const size_t part = ids.size() / 4;
  for (size_t i = 0; i < part; ++i) {
    ++counts[ids[i]];
    ++counts[ids[i + part]];
    ++counts[ids[i + (2 * part)]];
    ++counts[ids[i + (3 * part)]];
  }
  for (const uint32_t id : ids.subspan(4 * part)) ++counts[id];
}

Buffer<uint32_t> WholeNumbersLanes(std::span<const double> numbers) {
  const hn::ScalableTag<double> tag;
  const hn::Rebind<int32_t, decltype(tag)> narrow;
  const size_t lanes = hn::Lanes(tag);
  Buffer<uint32_t> result(numbers.size() + lanes);
  uint32_t* __restrict const wholes = result.data();
  for (size_t i = 0; i < numbers.size(); i += lanes) {
    const auto x = hn::LoadN(tag, &numbers[i], numbers.size() - i);
    const auto fits = hn::And(hn::Eq(hn::Floor(hn::Abs(x)), x), hn::Lt(x, hn::Set(tag, 0x1p31)));
    hn::StoreU(hn::DemoteInRangeTo(narrow, hn::IfThenElse(fits, x, hn::Set(tag, -1))), narrow,
               reinterpret_cast<int32_t*>(wholes + i));
  }
  result.resize(numbers.size());
  return result;
}

Buffer<uint8_t> MarkChangesLanes(Indexes items) {
  Buffer<uint8_t> result(items.size() + 1);
  uint8_t* __restrict const marks = result.data();
  for (size_t i = 1; i < items.size(); ++i) marks[i] = items[i] != items[i - 1] ? 1 : 0;
  marks[0] = marks[items.size()] = 1;
  return result;
}

void CombineLanes(Indexes highs, int shift, Indexes lows, uint32_t* __restrict out) {
  for (size_t i = 0; i < lows.size(); ++i) out[i] = highs[i] << shift | lows[i];
}

Buffer<uint32_t> RangeNumbersLanes(Indexes starts) {
  // Ranges are short and their ends unpredictable. So each fills a whole number of strides, and the
  // next one overwrites the excess.
  const hn::ScalableTag<uint32_t> tag;
  const size_t lanes = hn::Lanes(tag);
  Buffer<uint32_t> numbers(starts.back() + 4 * lanes);
  for (uint32_t range = 0; range + 1 < starts.size(); ++range) {
    const uint32_t* const end = numbers.data() + starts[range + 1];
    for (uint32_t* out = numbers.data() + starts[range]; out < end; out += 4 * lanes) {
#pragma GCC unroll 4
      for (size_t part = 0; part < 4; ++part)
        hn::StoreU(hn::Set(tag, range), tag, out + part * lanes);
    }
  }
  numbers.resize(starts.back());
  return numbers;
}

Buffer<uint32_t> FindCodeLanes(Indexes codes, uint32_t code) {
  const hn::ScalableTag<uint32_t> tag;
  const size_t lanes = hn::Lanes(tag);
  Buffer<uint32_t> result(codes.size() + lanes);
  uint32_t* out = result.data();
  size_t i = 0;
  for (; i + lanes <= codes.size(); i += lanes) {
    const auto equal = hn::Eq(hn::LoadU(tag, &codes[i]), hn::Set(tag, code));
    hn::StoreU(hn::Compress(hn::Iota(tag, i), equal), tag, out);
    out += hn::CountTrue(tag, equal);
  }
  for (; i < codes.size(); ++i) {
    if (codes[i] == code) *out++ = i;
  }
  result.resize(out - result.data());
  return result;
}

bool NumberPeriodsLanes(std::span<const double> numbers, double size, double offset, double first,
                        uint32_t count, uint32_t* out) {
  const hn::ScalableTag<double> tag;
  const hn::Rebind<int32_t, decltype(tag)> narrow;
  const size_t lanes = hn::Lanes(tag);
  auto inside = hn::FirstN(tag, lanes);
  const auto period = [&](auto x) {
    const auto steps =
        hn::Sub(hn::Floor(hn::Div(hn::Sub(x, hn::Set(tag, offset)), hn::Set(tag, size))),
                hn::Set(tag, first));
    inside =
        hn::And(inside, hn::And(hn::Ge(steps, hn::Zero(tag)), hn::Lt(steps, hn::Set(tag, count))));
    return hn::Add(hn::DemoteInRangeTo(narrow, steps), hn::Set(narrow, kFirstEntry));
  };
  auto* const periods = reinterpret_cast<int32_t*>(out);
  size_t i = 0;
  for (; i + lanes <= numbers.size(); i += lanes) {
    hn::StoreU(period(hn::LoadU(tag, &numbers[i])), narrow, periods + i);
  }
  if (const size_t rest = numbers.size() - i; rest > 0) {
    hn::StoreN(period(hn::LoadNOr(hn::Set(tag, numbers[i]), tag, &numbers[i], rest)), narrow,
               periods + i, rest);
  }
  return hn::AllTrue(tag, inside);
}

// Looks up whole vectors of codes in a table of up to 2 × kPairs registers. Returns how many codes.
template <size_t kPairs, typename Lanes>
size_t LookUpInRegisters(Indexes table, Indexes codes, uint32_t* out, Lanes& all) {
  const hn::ScalableTag<uint32_t> tag;
  const size_t lanes = hn::Lanes(tag);
  HWY_ALIGN std::array<uint32_t, 2 * kPairs * hn::MaxLanes(tag)> padded{};
  std::ranges::copy(table, padded.begin());
  size_t i = 0;
  for (; i + lanes <= codes.size(); i += lanes) {
    const auto code = hn::LoadU(tag, codes.data() + i);
    const auto lane = hn::IndicesFromVec(tag, hn::And(code, hn::Set(tag, 2 * lanes - 1)));
    const auto within = [&](size_t pair) {
      const uint32_t* const entries = &padded[2 * pair * lanes];
      return hn::TwoTablesLookupLanes(tag, hn::Load(tag, entries), hn::Load(tag, entries + lanes),
                                      lane);
    };
    auto found = within(0);
#pragma GCC unroll 8
    for (size_t pair = 1; pair < kPairs; ++pair) {
      found = hn::IfThenElse(hn::Lt(code, hn::Set(tag, 2 * pair * lanes)), found, within(pair));
    }
    all = hn::Or(all, found);
    hn::StoreU(found, tag, out + i);
  }
  return i;
}

bool LookUpLanes(Indexes table, Indexes codes, uint32_t* out) {
  const hn::ScalableTag<uint32_t> tag;
  const size_t pair = 2 * hn::Lanes(tag);
  auto all = hn::Zero(tag);
  size_t i = 0;
  if (table.size() <= pair) {
    i = LookUpInRegisters<1>(table, codes, out, all);
  } else if (table.size() <= 4 * pair) {
    i = LookUpInRegisters<4>(table, codes, out, all);
  } else if (table.size() <= 8 * pair && pair == 32) {
    i = LookUpInRegisters<8>(table, codes, out, all);
  }
  // Plain loads are about twice as fast as a gather instruction on AMD's processors.
  uint32_t bits = hn::ReduceMax(tag, all);
  const uint32_t* const entries = table.data();
  const uint32_t* const in = codes.data();
#pragma GCC unroll 8
  for (const size_t size = codes.size(); i < size; ++i) bits |= out[i] = entries[in[i]];
  return bits != UINT32_MAX;
}

}  // namespace
}  // namespace quern::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace quern {

HWY_EXPORT(RoundDownLanes);
HWY_EXPORT(FindCodeLanes);
HWY_EXPORT(NumberPeriodsLanes);
HWY_EXPORT(LookUpLanes);
HWY_EXPORT(CombineLanes);
HWY_EXPORT(RangeNumbersLanes);
HWY_EXPORT(CountIdsLanes);
HWY_EXPORT(WholeNumbersLanes);
HWY_EXPORT(MarkChangesLanes);

void CountIds(Indexes ids, std::span<uint64_t> counts) {
  HWY_DYNAMIC_DISPATCH(CountIdsLanes)(ids, counts);
}

Buffer<uint32_t> WholeNumbers(std::span<const double> numbers) {
  return HWY_DYNAMIC_DISPATCH(WholeNumbersLanes)(numbers);
}

Buffer<uint8_t> MarkChanges(Indexes items) { return HWY_DYNAMIC_DISPATCH(MarkChangesLanes)(items); }

Buffer<uint32_t> CombineBits(Indexes highs, int shift, Indexes lows) {
  Buffer<uint32_t> combined(lows.size());
  HWY_DYNAMIC_DISPATCH(CombineLanes)(highs, shift, lows, combined.data());
  return combined;
}

Buffer<uint32_t> RangeNumbers(Indexes starts) {
  return HWY_DYNAMIC_DISPATCH(RangeNumbersLanes)(starts);
}

bool NumberPeriods(std::span<const double> numbers, double size, double offset, double first,
                   uint32_t count, uint32_t* out) {
  return HWY_DYNAMIC_DISPATCH(NumberPeriodsLanes)(numbers, size, offset, first, count, out);
}

bool LookUp(Indexes table, Indexes codes, uint32_t* out) {
  return HWY_DYNAMIC_DISPATCH(LookUpLanes)(table, codes, out);
}

Buffer<double> RoundDown(std::span<const double> numbers, double size, double offset) {
  return HWY_DYNAMIC_DISPATCH(RoundDownLanes)(numbers, size, offset);
}

Buffer<uint32_t> FindCode(Indexes codes, uint32_t code) {
  return HWY_DYNAMIC_DISPATCH(FindCodeLanes)(codes, code);
}

}  // namespace quern
#endif
