#pragma once

#include <cstdint>
#include <span>

#include "base/buffer.h"
#include "base/value.h"

namespace quern {

// Where time alone ends a session.
class SessionBreaks {
 public:
  // Reads `gap` and `split_at_midnight`.
  explicit SessionBreaks(const Value& options);

  // For each row and one more: 1 if the row before is in another session or is another user's.
  Buffer<uint32_t> Flags(std::span<const double> times, Indexes user_starts) const;
  // The number of each row's session.
  Buffer<double> Numbers(std::span<const double> times, Indexes user_starts) const;

 private:
  double gap_;
  bool split_at_midnight_;
};

}  // namespace quern
