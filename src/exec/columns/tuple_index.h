#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "exec/columns/shape.h"
#include "exec/columns/value_index.h"

namespace quern {

// Numbers the distinct combinations of some columns' values from 0, in order of first appearance.
class TupleIndex {
 public:
  // There is at least one column.
  TupleIndex(std::span<const Shape> columns, ValueIndex::Normalizer normalize);
  ~TupleIndex();

  // Takes a vector for each column.
  Buffer<uint32_t> Encode(std::span<const Vector* const> vectors);
  // A vector for each column.
  std::vector<Vector> Decode(Indexes tuples) const;

  uint32_t size() const;
  bool has_nested() const;

 private:
  class PairIndex;

  std::vector<ValueIndex> parts_;
  // Entry i numbers the pairs of a tuple of the first i + 1 parts and a value of the next.
  std::vector<PairIndex> pairs_;
};

}  // namespace quern
