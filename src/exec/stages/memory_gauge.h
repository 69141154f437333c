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

  void Start();
  // Cheap enough for every batch. Garbage is collected before the answer is yes.
  bool Full();
  // Follows each time that the operator has let go.
  void Emptied();
  // For work that holds nothing more, but makes garbage: collects it if memory runs short.
  void Relieve();

 private:
  bool Above(uint64_t bytes);
  uint64_t Sweep();

  const Context& context_;
  uint64_t ceiling_ = 0;
  uint64_t swept_ = 0;  // What was in use after the last sweep.
  std::chrono::steady_clock::time_point next_look_;
};

}  // namespace quern
