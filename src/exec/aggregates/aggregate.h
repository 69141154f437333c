#pragma once

#include <cmath>
#include <cstdint>
#include <memory>
#include <span>

#include "base/bytes.h"
#include "exec/aggregates/grouping.h"
#include "exec/columns/kernels.h"
#include "exec/context.h"
#include "plan/plan.h"

namespace quern {

class CompiledRoutine;

// A reducer's state for many numbered groups. Every reducer has this one shape, so each of them
// combines within a task and merges across tasks. Input and merges come in the collection's order.
class Aggregate {
 public:
  virtual ~Aggregate() = default;

  // Describes the value in the batches that Finish fills.
  virtual Shape shape() const = 0;

  virtual void Clear() = 0;
  virtual void Add(ColumnBatch& batch, Grouping& grouping) = 0;

  // Adds to each group's entry how many items its state holds, if that is not bounded.
  virtual void Weigh(std::span<uint64_t> /*weights*/) const {}
  virtual void Write(Indexes groups, ByteWriter& out) = 0;
  // Adds what Write wrote to `groups`, which are below `count`.
  virtual void Merge(ByteReader& in, Indexes groups, uint32_t count) = 0;

  // May move the state of `group` to disk and drop all other states. Only Merge, and then a Finish
  // of that group, follow.
  virtual void Spill(uint32_t /*group*/) {}

  // Sets the columns of `out`, which has a row for each of `groups`.
  virtual void Finish(Indexes groups, ColumnBatch& out) = 0;
};

// A function(accumulators, items) that gets each group in one call.
class WholeGroupAggregate : public Aggregate {
 public:
  // The items that have been added, as an array in V8 for each group.
  virtual Vector Items() = 0;
};

// Calls visit(row, number) for each row that is a finite number. Numeric reducers skip the rest.
template <typename Visit>
void ForEachNumber(const Vector& vector, size_t begin, size_t end, Visit visit) {
  if (vector.numbers.empty()) return;
  const double* const numbers = vector.numbers.data();
  const auto visit_finite = [&](size_t row) {
    if (std::isfinite(numbers[row])) visit(row, numbers[row]);
  };
  if (vector.codes.empty()) {
    for (size_t row = begin; row < end; ++row) visit_finite(row);
  } else if (end - begin > 64) {
    // Which rows have the property is unpredictable, so they are found without branches.
    const Indexes codes = Indexes(vector.codes).subspan(begin, end - begin);
    for (const uint32_t row : FindCode(codes, kNumberCode)) visit_finite(begin + row);
  } else {
    for (size_t row = begin; row < end; ++row) {
      if (vector.codes[row] == kNumberCode) visit_finite(row);
    }
  }
}

// Reads where the items of each of `groups` start, and gives the group of each item.
inline Buffer<uint32_t> ReadOwners(ByteReader& in, Indexes groups) {
  Buffer<uint32_t> owners = RangeNumbers(in.Get<Buffer<uint32_t>>());
  for (uint32_t& owner : owners) owner = groups[owner];
  return owners;
}

// In these, `input` is the column of the reducer's accessor, and `elements` is projected.

// count, null, sum, avg, min, max and numeric_summary.
std::unique_ptr<Aggregate> MakeNumeric(Context& context, Reducer::Kind kind, uint32_t input);
std::unique_ptr<Aggregate> MakePercentiles(Context& context, const Reducer& reducer,
                                           uint32_t input);
std::unique_ptr<Aggregate> MakeUnique(Context& context, const Shape& input);
std::unique_ptr<Aggregate> MakeCollect(Context& context, const Shape& input);
// any, min_by and max_by.
std::unique_ptr<Aggregate> MakePick(Context& context, Reducer::Kind kind, uint32_t input,
                                    const Shape& elements);
std::unique_ptr<Aggregate> MakeTop(Context& context, double count, uint32_t input,
                                   const Shape& elements);
std::unique_ptr<Aggregate> MakeGroupLimits(Context& context, const GroupLimits& limits,
                                           uint32_t input, const Shape& key, const Shape& elements);

// Custom reducers. `call` has the projected items as its input, and `result` is a script column.
std::unique_ptr<Aggregate> MakePerUser(Context& context, const RangeLoopSpec& call,
                                       const Shape& result);
std::unique_ptr<Aggregate> MakePerUser(std::shared_ptr<CompiledRoutine> routine);
// Its Add and Write throw RefutedMerge if `probe`, which must have been started, finds a fault.
std::unique_ptr<Aggregate> MakeMerging(Context& context, const RangeLoopSpec& call,
                                       const Shape& result, std::shared_ptr<MergeProbe> probe);
std::unique_ptr<Aggregate> MakeObjectMerge(Context& context, const RangeLoopSpec& call,
                                           const Shape& result);
std::unique_ptr<WholeGroupAggregate> MakeWholeGroup(Context& context, const RangeLoopSpec& call,
                                                    const Shape& result);

}  // namespace quern
