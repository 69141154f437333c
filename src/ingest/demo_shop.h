#pragma once

#include <cstdint>
#include <functional>
#include <string_view>

namespace quern {

// Makes up the first quarter of 2025 in an online shop, as the lines of a Mixpanel export: events,
// and a profile for each visitor who signs up. Equal arguments give equal lines.
void WriteDemoShop(uint32_t visitors, uint64_t seed,
                   const std::function<void(std::string_view)>& write);

}  // namespace quern
