#pragma once

#include <chrono>

namespace quern {

// The present, on the clock of Reply::started.
inline double SteadySeconds() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

}  // namespace quern
