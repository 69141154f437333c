#pragma once

#include <cstdint>
#include <memory>

#include "base/buffer.h"
#include "base/vector.h"
#include "exec/columns/code_map.h"

namespace quern {

// Numbers the distinct values of a column from 0, in order of first appearance. A row costs an
// array lookup by its code, or a cached hash lookup if it is a number.
class ValueIndex {
 public:
  // Maps a value to the one that stands for it, such as undefined to null. Strings stay as they
  // are.
  using Normalizer = Value (*)(const Value&);

  // `dictionary` is the column's, or null. So may `normalize` be.
  ValueIndex(const Dictionary* dictionary, Normalizer normalize);
  ValueIndex(ValueIndex&&) noexcept;
  ~ValueIndex();

  Buffer<uint32_t> Encode(const Vector& vector);
  uint32_t Encode(const Value& value);

  uint32_t size() const { return values_.codes.size(); }
  // A row for each number.
  const Vector& values() const { return values_; }
  bool has_nested() const { return has_nested_; }

 private:
  struct Tables;

  bool Hashes() const;
  void FillByCode();
  void EncodeRuns(const Vector& vector, uint32_t* ids);
  void EncodeEntries(Indexes codes, Indexes rows, uint32_t* seen, uint32_t* ids);
  uint32_t EncodeRow(const Vector& vector, size_t row);
  uint32_t EncodeNumber(double number);
  uint32_t EncodeCode(uint32_t code);
  uint32_t Add(uint32_t code, double number);

  Normalizer normalize_;
  Vector values_;
  std::shared_ptr<Extras> extras_;
  CodeMap seen_;
  Buffer<uint32_t> by_code_;  // For the fixed codes and the dictionary's.
  std::unique_ptr<Tables> tables_;
  bool has_nested_ = false;
};

}  // namespace quern
