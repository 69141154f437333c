// The calls on arrays that work as well on the numbers of rows as on the records themselves.
#pragma once

#include <cstdint>
#include <optional>

#include "optimize/syntax.h"

namespace quern::optimize {

// Either list.method(visitor) or _.method(list, visitor).
struct ListCall {
  enum class Result : uint8_t { kOther, kItem, kNewList, kSameList };
  const Node* list = nullptr;
  // A function, or for Underscore a name. Null if it takes none.
  const Node* visitor = nullptr;
  // The visitor's parameters that get items.
  size_t first_item = 0;
  size_t item_count = 1;
  Result result = Result::kOther;
  bool only_visits = false;  // forEach and its kin.

  bool GivesItemTo(size_t parameter) const {
    return parameter >= first_item && parameter < first_item + item_count;
  }
};

std::optional<ListCall> AsListCall(const Node& call);

// Whether a function cannot tell how it was called, other than through its named parameters.
bool IsSelfContained(const Node& function);

}  // namespace quern::optimize
