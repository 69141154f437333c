#include "script/tiering.h"

#include <v8-initialization.h>

#include <chrono>
#include <optional>

namespace quern {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::chrono::milliseconds kShortQuery(100);

// A worker runs one query at a time, and V8's flags are the process's too.
std::optional<Clock::time_point> held_until;

}  // namespace

// V8 reads the flag each time that it finds a function hot.
void StartTiering() {
  if (!held_until) v8::V8::SetFlagsFromString("--no-turbofan");
  held_until = Clock::now() + kShortQuery;
}

void UpdateTiering() {
  if (!held_until || Clock::now() < *held_until) return;
  held_until.reset();
  v8::V8::SetFlagsFromString("--turbofan");
}

}  // namespace quern
