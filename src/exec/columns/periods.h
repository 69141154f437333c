#pragma once

#include <cstdint>
#include <memory>
#include <span>

#include "base/vector.h"

namespace quern {

// Rounds numbers down to periods of one size, such as days, for a ValueIndex. Neighbouring periods
// get consecutive codes, which spares it a hash lookup for each row.
class Periods {
 public:
  Periods(double size, double offset) : size_(size), offset_(offset) {}

  // The periods' starts are extras here, so only code that reads by Vector::At may have the result.
  Vector Round(std::span<const double> numbers);

 private:
  bool Cover(std::span<const double> numbers);

  double size_;
  double offset_;
  double first_ = 0;  // The number of the period that `starts_` begins with.
  std::shared_ptr<Extras> starts_;
  bool too_spread_ = false;
};

}  // namespace quern
