#include "exec/expressions/kernels.h"

// Highway compiles this file once for each instruction set, and picks one at run time.
#define HWY_DISABLED_TARGETS (HWY_SSE2 | HWY_SSSE3 | (HWY_AVX2 - 1))
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "exec/expressions/kernels.cc"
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

Buffer<uint32_t> FindCodeLanes(Indexes codes, uint32_t code) {
  const hn::ScalableTag<uint32_t> tag;
  const size_t lanes = hn::Lanes(tag);
  Buffer<uint32_t> result(codes.size() + lanes);
  uint32_t* out = result.data();
  size_t i = 0;
  for (; i + lanes <= codes.size(); i += lanes) {
    const auto equal = hn::Eq(hn::LoadU(tag, &codes[i]), hn::Set(tag, code));
    out += hn::CompressStore(hn::Iota(tag, i), equal, tag, out);
  }
  for (; i < codes.size(); ++i) {
    if (codes[i] == code) *out++ = i;
  }
  result.resize(out - result.data());
  return result;
}

}  // namespace
}  // namespace quern::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace quern {

HWY_EXPORT(RoundDownLanes);
HWY_EXPORT(FindCodeLanes);

Buffer<double> RoundDown(std::span<const double> numbers, double size, double offset) {
  return HWY_DYNAMIC_DISPATCH(RoundDownLanes)(numbers, size, offset);
}

Buffer<uint32_t> FindCode(Indexes codes, uint32_t code) {
  return HWY_DYNAMIC_DISPATCH(FindCodeLanes)(codes, code);
}

}  // namespace quern
#endif
