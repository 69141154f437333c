#pragma once

#include <cstdint>

#include "mine/options.h"
#include "mine/search/basket_rows.h"

namespace quern::mining {

// A least count that gives a result of a useful size, found by mining a sample at falling
// thresholds. The sample's items are below `item_count`, and each of its baskets stands for
// `scale`.
uint32_t ChooseMinCount(const Options& options, const BasketRows& sample, uint32_t item_count,
                        double scale);

}  // namespace quern::mining
