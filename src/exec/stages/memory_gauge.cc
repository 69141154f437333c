#include "exec/stages/memory_gauge.h"

#include <algorithm>

#include "base/process.h"

namespace quern {

bool MemoryGauge::Full() {
  if (context_.environment().always_spill) return true;
  const auto now = std::chrono::steady_clock::now();
  if (now < next_look_) return false;
  next_look_ = now + std::chrono::milliseconds(1);
  return PrivateMemory() > ceiling_ && Sweep() > ceiling_ / 8 * 7;
}

// What is left belongs to the script or to the stage's input, and must not cause endless spills.
void MemoryGauge::Emptied() {
  const TaskEnvironment& environment = context_.environment();
  if (environment.always_spill) return;
  ceiling_ = std::max(environment.memory, Sweep() + (environment.memory / 2));
}

uint64_t MemoryGauge::Sweep() const {
  context_.engine().CollectGarbage();
  ReleaseFreedMemory();
  return PrivateMemory();
}

}  // namespace quern
