#pragma once

#include <cstdint>
#include <vector>

#include "plan/analysis.h"
#include "plan/plan.h"
#include "store/snapshot.h"

namespace quern {

// How much of a filter the source does.
enum class Pushed : uint8_t { kNothing, kPart, kAll };

// The work that moves from selectors and callbacks into the reading of stored records.
struct Pushdown {
  Pushdown() = default;
  Pushdown(const Snapshot& snapshot, const Plan& plan, const Analysis& analysis);

  Pushed of(size_t step) const { return step < filters.size() ? filters[step] : Pushed::kNothing; }

  RowTests events;
  RowTests profiles;
  RowTests needed;  // As in Scan.
  // As in Source. A filter can narrow a join.
  bool lone_events = true;
  bool lone_profiles = true;
  bool has_selectors = false;   // Whether `events` does all that event_selectors do.
  std::vector<Pushed> filters;  // For the first steps.
};

}  // namespace quern
