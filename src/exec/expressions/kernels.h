// Inner loops that use the widest vector instructions that the machine has.
#pragma once

#include <cstdint>
#include <span>

#include "base/buffer.h"

namespace quern {

// floor((x - offset) / size) * size + offset, for each x.
Buffer<double> RoundDown(std::span<const double> numbers, double size, double offset);

// The positions at which `codes` has `code`.
Buffer<uint32_t> FindCode(Indexes codes, uint32_t code);

}  // namespace quern
