// The order of sorts and of groups: undefined, null and NaN; false; true; numbers, among which a
// date is its milliseconds; strings by UTF-16 unit; then arrays, item by item.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "base/buffer.h"
#include "base/value.h"
#include "base/vector.h"

namespace quern {

// The rows in the order of the first key, then of the next, and so on. Equal rows keep their order.
// Throws kScript for an object.
Buffer<uint32_t> SortRows(std::span<const Vector> keys, bool descending);

// Bytes that compare as the values do.
std::string OrderedBytes(const Value& value, bool descending);

}  // namespace quern
