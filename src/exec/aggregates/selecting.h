#pragma once

#include <optional>

#include "exec/aggregates/aggregate.h"
#include "exec/columns/cargo.h"

namespace quern {

// A reducer that yields some of its elements, chosen by a score. An element whose score is not a
// finite number is skipped. Slots are in the collection's order, so a lower one wins a tie.
class SelectingAggregate : public Aggregate {
 public:
  // With no `input` column, every element scores 0.
  SelectingAggregate(Context& context, std::optional<uint32_t> input, const Shape& elements)
      : cargo_(context, elements), input_(input) {}

  void Clear() final;
  void Add(ColumnBatch& batch, Grouping& grouping) final;
  void Write(Indexes groups, ByteWriter& out) final;
  void Merge(ByteReader& in, Indexes groups, uint32_t count) final;

 protected:
  // Drops all groups, or makes room for `count` of them.
  virtual void Resize(uint32_t count) = 0;
  // The ascending rows that could be chosen, and so are worth holding.
  virtual Buffer<uint32_t> Shortlist(const Vector& scores, Indexes ids) = 0;
  // The element in `slot` belongs to `group`.
  virtual void Offer(uint32_t group, uint32_t slot) = 0;
  // For each group, the ascending slots that may still be chosen.
  virtual Runs Candidates(Indexes groups) = 0;

  double score(uint32_t slot) const { return scores_[slot]; }
  const Cargo& cargo() const { return cargo_; }

 private:
  Cargo cargo_;
  std::optional<uint32_t> input_;
  Buffer<double> scores_;
};

}  // namespace quern
