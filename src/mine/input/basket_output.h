#pragma once

#include <memory>
#include <vector>

#include "mine/input/page.h"

namespace quern::mining {

// Ends the stage before a mining step, and writes pages. The columns are those of the input:
//   kArrays      the element
//   kItems       the item, and whether it starts a basket
//   kOrderLines  the item, the basket, and then the name and the time if the options have them
std::shared_ptr<StageOutput> MakeBasketOutput(std::shared_ptr<Job> job,
                                              std::vector<uint32_t> columns);

// Adds the items of an array, or of a group whose value is one. Null is an empty basket.
void AddArray(const Value& element, PageBuilder& builder);

}  // namespace quern::mining
