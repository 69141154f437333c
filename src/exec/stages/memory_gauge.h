#pragma once

#include <chrono>
#include <cstdint>

#include "exec/context.h"

namespace quern {

// Says when an operator should let go of what it holds. It measures the whole process, because
// nothing else can tell the size of a script's values.
class MemoryGauge {
 public:
  explicit MemoryGauge(const Context& context) : context_(context) {}

  void Start() { ceiling_ = context_.environment().memory; }
  // Cheap enough for every batch. Garbage is collected before the answer is yes.
  bool Full();
  // Follows each time that the operator has let go.
  void Emptied();

 private:
  uint64_t Sweep() const;

  const Context& context_;
  uint64_t ceiling_ = 0;
  std::chrono::steady_clock::time_point next_look_;
};

}  // namespace quern
