#include "behavior/plain_funnel.h"

#include <algorithm>
#include <bit>

namespace quern {
namespace {

// Whether the grace period before `row` holds an event with the mark.
bool HasNearTie(const FunnelRules& rules, const Timeline& events, uint32_t mark, uint32_t row) {
  const double earliest = events.time(row) - rules.grace;
  for (; row > events.begin() && events.time(row - 1) >= earliest; --row) {
    if ((events.marks(row - 1) & mark) != 0) return true;
  }
  return false;
}

// Adds the user's steps from `position` on.
void FinishAlone(const FunnelRules& rules, Timeline& events, uint32_t user, uint32_t position,
                 Buffer<StepReached>& steps) {
  FunnelAttempt attempt{};
  AttemptFunnel(rules, events, events.times(), events.Find(rules.steps[0], events.begin()),
                events.begin(), attempt);
  const auto first = std::ssize(steps);
  AddSteps(events, attempt, user, 0, steps);
  steps.erase(steps.begin() + first, steps.begin() + first + position);
}

}  // namespace

bool IsPlain(const FunnelRules& rules) {
  return !rules.strict && std::ranges::all_of(rules.steps, std::has_single_bit<uint32_t>) &&
         std::ranges::count(rules.exclusions, 0) == std::ssize(rules.exclusions);
}

void AttemptPlainFunnel(const FunnelRules& rules, Timeline& events, Indexes user_starts,
                        Buffer<StepReached>& steps) {
  // Each step is written in the next place, and `count` passes it only if it was reached.
  size_t count = 0;
  steps.resize(user_starts.size());
  for (uint32_t user = 0; user + 1 < user_starts.size(); ++user) {
    events.SetUser(user_starts[user], user_starts[user + 1]);
    const uint32_t row = events.Find(rules.steps[0], events.begin());
    const double time = events.time(std::min(row, events.end() - 1));
    steps[count] = {user, 0, row, 0, false, time, time, time};
    count += row < events.end() ? 1 : 0;
  }

  Buffer<StepReached> tied;
  size_t next = 0;
  for (size_t step = 1; step < rules.steps.size(); ++step) {
    const auto position = static_cast<uint8_t>(step);
    const uint32_t mark = rules.steps[position];
    const size_t end = count;
    steps.resize(end + (end - next));
    for (; next < end; ++next) {
      const StepReached& before = steps[next];
      events.SetUser(user_starts[before.user], user_starts[before.user + 1]);
      if (rules.grace > 0 && HasNearTie(rules, events, mark, before.row)) {
        FinishAlone(rules, events, before.user, position, tied);
        continue;
      }
      const uint32_t row = events.Find(mark, before.row + 1);
      const double time = events.time(std::min(row, events.end() - 1));
      steps[count] = {before.user, 0, row, position, false, time, before.entry_time, before.time};
      count += (row < events.end() ? 1 : 0) & (time <= before.entry_time + rules.window ? 1 : 0);
    }
  }
  steps.resize(count);
  steps.insert(steps.end(), tied.begin(), tied.end());
}

}  // namespace quern
