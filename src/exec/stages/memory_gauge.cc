#include "exec/stages/memory_gauge.h"

#include <algorithm>

#include "base/process.h"

namespace quern {

void MemoryGauge::Start() {
  ceiling_ = context_.environment().memory;
  swept_ = 0;
}

bool MemoryGauge::Full() {
  return context_.environment().always_spill || (Above(ceiling_) && Sweep() > ceiling_ / 8 * 7);
}

// What is left belongs to the script or to the stage's input, and must not cause endless spills.
void MemoryGauge::Emptied() {
  const TaskEnvironment& environment = context_.environment();
  if (environment.always_spill) return;
  ceiling_ = std::max(environment.memory, Sweep() + (environment.memory / 2));
}

void MemoryGauge::Relieve() {
  const uint64_t memory = context_.environment().memory;
  if (Above(std::max(memory / 2 * 3, swept_ + (memory / 4)))) Sweep();
}

bool MemoryGauge::Above(uint64_t bytes) {
  const auto now = std::chrono::steady_clock::now();
  if (now < next_look_) return false;
  next_look_ = now + std::chrono::milliseconds(1);
  return PrivateMemory() > bytes;
}

uint64_t MemoryGauge::Sweep() {
  context_.engine().CollectGarbage();
  ReleaseFreedMemory();
  return swept_ = PrivateMemory();
}

}  // namespace quern
