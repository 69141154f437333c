// Follows a time through conversions, to find how coarsely it is observed.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string_view>

#include "optimize/heap.h"

namespace quern::optimize {

// The tap of a conversion's result, which is null once the low digits are gone. It is unset if
// the conversion is not understood, so that the time is observed exactly.
using Conversion = std::optional<Tap*>;

// Coerces `values`, except that taps of times go through `convert`. Gives only the new taps.
Values Convert(Heap& heap, const Values& values, const std::function<Conversion(Tap&)>& convert);

// The result depends on floor(time / grain) alone.
Conversion Truncate(Tap& tap, int64_t grain);

struct DateMethod {
  bool sets = false;
  Types result = kNumber;
  int64_t grain = 1;  // Of the field that it gets, or of the first that it sets.
};

std::optional<DateMethod> FindDateMethod(std::string_view name);

Conversion ThroughDateMethod(Tap& tap, std::string_view name, const Arguments& arguments);
Conversion ThroughStringMethod(Tap& tap, std::string_view name, const Arguments& arguments);

// If a statement such as `date.setHours(0, 0, 0, 0)` has surely been run on the object that
// `identifier` reads, the grain that it left. Otherwise 0.
int64_t ClearedGrain(const Node& identifier);

}  // namespace quern::optimize
