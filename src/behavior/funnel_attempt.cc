#include "behavior/funnel_attempt.h"

#include <algorithm>

namespace quern {
namespace {

// The first unused row with one of the marks, after the last step or within the grace before it.
uint32_t NextInOrder(const FunnelRules& rules, Timeline& events, uint32_t marks, uint32_t floor,
                     const FunnelAttempt& attempt) {
  const std::span<const uint32_t> used(attempt.rows.data(), attempt.depth);
  const uint32_t previous = used.back();
  const double earliest = events.time(previous) - rules.grace;
  const bool near_tie =
      rules.grace > 0 && previous > floor && events.time(previous - 1) >= earliest;
  uint32_t row =
      events.FindLike(used[0], marks, near_tie ? events.FirstAt(earliest, floor) : previous + 1);
  while (row <= attempt.last_row && std::ranges::count(used, row) > 0) {
    row = events.FindLike(used[0], marks, row + 1);
  }
  return row;
}

// The rows of a strict attempt are adjacent, so only the one before them or after them can be next.
uint32_t NextAdjacent(const FunnelRules& rules, const Timeline& events, uint32_t marks,
                      uint32_t floor, const FunnelAttempt& attempt) {
  const uint32_t first = attempt.last_row + 1 - attempt.depth;
  const bool near_tie =
      rules.grace > 0 && first > floor && (events.marks(first - 1) & marks) != 0 &&
      events.SameHeld(first - 1, attempt.rows[0]) &&
      events.time(first - 1) >= events.time(attempt.rows[attempt.depth - 1]) - rules.grace;
  return near_tie ? first - 1 : attempt.last_row + 1;
}

}  // namespace

void AttemptFunnel(const FunnelRules& rules, Timeline& events, std::span<const double> clock,
                   uint32_t entry, uint32_t floor, FunnelAttempt& attempt) {
  attempt.depth = 0;
  attempt.last_row = entry;
  const double deadline = clock[entry] + rules.window;
  uint32_t done = 0;
  for (uint32_t row = entry;;) {
    attempt.stop_row = row;
    const uint32_t open = events.marks(row) & rules.steps[attempt.depth] & ~done;
    if (open == 0 || !events.SameHeld(row, entry)) return;
    done |= open & -open;
    attempt.rows[attempt.depth++] = row;
    attempt.last_row = std::max(attempt.last_row, row);
    if (attempt.depth == rules.steps.size()) return;

    const uint32_t wanted = rules.steps[attempt.depth] & ~done;
    row = rules.strict ? NextAdjacent(rules, events, wanted, floor, attempt)
                       : NextInOrder(rules, events, wanted | rules.exclusions[attempt.depth], floor,
                                     attempt);
    if (row == events.end() || clock[row] > deadline) {
      attempt.stop_row = FunnelAttempt::kTimedOut;
      return;
    }
  }
}

void AddSteps(const Timeline& events, const FunnelAttempt& attempt, uint32_t user, uint32_t segment,
              Buffer<StepReached>& steps) {
  const double entry = events.time(attempt.rows[0]);
  double previous = entry;
  for (uint32_t position = 0; position < attempt.depth; ++position) {
    const uint32_t row = attempt.rows[position];
    const double time = std::max(previous, events.time(row));
    steps.emplace_back(user, segment, row, position, position + 1 == attempt.depth, time, entry,
                       previous);
    previous = time;
  }
}

}  // namespace quern
