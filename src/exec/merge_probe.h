// Whether a function(accumulators, items) may run as a tree.
//
// A probe decides before the stage runs, on its first items. It also notes the traits of the
// results that it has seen, such as which fields were zero. A task whose result has another trait
// has met some rare item, and tries the reducer again on the items behind it. That needs nothing
// from other tasks, so the outcome is the same for any number of workers.
#pragma once

#include <cstdint>
#include <exception>
#include <optional>
#include <string>

#include "base/vector.h"

namespace quern {

// See script/runtime/probe.ts. The vectors are in V8, and `groups` has an array of items in each
// row.
class MergeProbe {
 public:
  virtual ~MergeProbe() = default;

  // The traits, or nothing if the reducer does not merge.
  virtual std::optional<std::string> Try(const Vector& groups) = 0;

  // The rest is for tasks.
  virtual void Start(const std::string& traits) = 0;
  // The rows that have new traits, of the results of a batch of so many `items`.
  virtual Buffer<uint32_t> FindUnusual(const Vector& results, uint32_t items) = 0;
  // Takes the items behind those rows.
  virtual bool Passes(const Vector& groups) = 0;
  // Whether one group's partial results may be merged in two steps. Only a few tasks find out.
  virtual bool Regroups(const Vector& partials) = 0;
};

// Ends a task that has found a verdict wrong. The query then starts again.
struct RefutedMerge : std::exception {
  explicit RefutedMerge(uint32_t slot) : callback(slot) {}

  uint32_t callback;
};

}  // namespace quern
