// JavaScript's binary operators, on sets of values.
#pragma once

#include <string_view>

#include "optimize/heap.h"

namespace quern::optimize {

// Any operator but `in`.
Values ApplyOperator(Heap& heap, std::string_view token, const Values& left, const Values& right);

// time - time % unit
Values RoundTowardZero(Heap& heap, const Values& time, const Values& unit);

}  // namespace quern::optimize
