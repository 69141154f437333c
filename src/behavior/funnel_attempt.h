// How far one entry into a funnel gets.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "behavior/timeline.h"

namespace quern {

struct FunnelRules {
  // By position in the funnel: the marks of the steps that may stand there, which are several in
  // any order, and of the exclusions that apply on the way there.
  std::vector<uint32_t> steps;
  std::vector<uint32_t> exclusions;
  double window = 0;  // On the attempt's clock.
  double grace = 0;
  bool strict = false;
};

struct FunnelAttempt {
  static constexpr size_t kMostSteps = 32;

  uint32_t depth = 0;
  uint32_t last_row = 0;  // The latest of `rows`.
  // The row that excluded the attempt or broke its order. kTimedOut if its window ran out.
  uint32_t stop_row = 0;
  std::array<uint32_t, kMostSteps> rows;  // The event of each step that was reached.

  static constexpr uint32_t kTimedOut = UINT32_MAX;
};

// One step that a counted attempt reached.
struct StepReached {
  uint32_t user;
  uint32_t segment;
  uint32_t row;
  uint8_t position;  // In the funnel, from 0.
  bool last;
  // Times never fall within an attempt, despite the grace period.
  double time;
  double entry_time;
  double previous_time;
};

// `clock` has each row's time or session number. The grace period reaches no row before `floor`.
void AttemptFunnel(const FunnelRules& rules, Timeline& events, std::span<const double> clock,
                   uint32_t entry, uint32_t floor, FunnelAttempt& attempt);

void AddSteps(const Timeline& events, const FunnelAttempt& attempt, uint32_t user, uint32_t segment,
              Buffer<StepReached>& steps);

}  // namespace quern
