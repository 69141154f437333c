// The last step of an analysis: one task lays out the counts of the groupBy before it.
#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "exec/extension.h"

namespace quern {

// Passes on each group's key and value, in key order. It may be called more than once.
using VisitGroup = std::function<void(const Value::Array& key, const Value::Array& value)>;
using ReadGroups = std::function<void(const VisitGroup&)>;

// Each has a value for every field.
using SummaryRows = std::vector<Value::Array>;
using YieldRows = std::function<void(const SummaryRows&)>;
using Summarize = std::function<void(const ReadGroups&, const YieldRows&)>;

void AddSummary(Context& context, StageBuilder& builder, const std::vector<std::string>& fields,
                Summarize summarize);

// Keeps the `limit` largest of any number of counts. Among equals the first added wins.
class LargestCounts {
 public:
  explicit LargestCounts(double limit) : limit_(limit) {}

  void Add(const std::string& name, double count) {
    largest_.emplace(count, name);
    if (static_cast<double>(largest_.size()) > limit_) largest_.erase(std::prev(largest_.end()));
  }
  const auto& largest() const { return largest_; }

 private:
  double limit_;
  std::multimap<double, std::string, std::greater<>> largest_;
};

// A segment's groups, by the start of their day or cohort, or else 0, and then their step or
// period.
using SegmentCells = std::map<double, std::map<double, Value::Array>>;

// For groups whose key is a segment's JSON if the options have a breakdown, then a time if they are
// `dated`, then a step or period. A value starts with a count, and those at step `entry` make the
// size of a segment. `lay_out` gets the `top` largest segments and then "$other", in which numbers
// are sums and all else is null.
void AddSegmentSummary(Context& context, StageBuilder& builder, const Value& options, double entry,
                       std::vector<std::string> fields,
                       std::function<SummaryRows(const SegmentCells&)> lay_out);

}  // namespace quern
