#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <utility>

#include "base/vector.h"
#include "store/interner.h"

namespace quern {

// Makes the vectors of one column, a batch at a time. While its strings repeat, each has one code
// that lasts from batch to batch, so that grouping and tabulation cost an array lookup for a row.
class ColumnBuilder {
 public:
  // It starts afresh when its strings take more than `memory` bytes.
  explicit ColumnBuilder(uint64_t memory) : memory_(memory) {}

  // Every row starts as undefined.
  void Start(size_t rows);
  // The first `rows` rows.
  Vector Finish(size_t rows);

  uint32_t code(size_t row) const { return vector_.codes[row]; }
  void SetCode(size_t row, uint32_t code) { vector_.codes[row] = code; }
  void SetBool(size_t row, bool value) { SetCode(row, value ? kTrueCode : kFalseCode); }
  void SetNumber(size_t row, double number, Code code = kNumberCode) {
    if (vector_.numbers.empty()) vector_.numbers.resize(vector_.codes.size(), 0.0);
    vector_.numbers[row] = number;
    SetCode(row, code);
  }
  // One that a double cannot hold, such as an id, becomes its digits.
  void SetInteger(size_t row, auto integer) {
    constexpr int64_t kLargest = (int64_t{1} << 53) - 1;
    if (std::cmp_greater(integer, kLargest) || std::cmp_less(integer, -kLargest)) {
      return SetString(row, std::to_string(integer));
    }
    SetNumber(row, static_cast<double>(integer));
  }
  void SetString(size_t row, std::string_view text) { SetCode(row, CodeOf(text)); }
  void Set(size_t row, Value value);

  // It holds until the next Start.
  uint32_t CodeOf(std::string_view text) {
    if (loose_rows_ > 0 || text.size() > kLongestInterned) return Append(Value::String(text));
    const uint32_t entry = strings_.Add(text);
    if (entry == codes_.size()) codes_.push_back(Append(Value::String(text)));
    return codes_[entry];
  }

 private:
  static constexpr size_t kLongestInterned = 1024;

  uint32_t Append(Value value);

  const uint64_t memory_;
  Vector vector_;
  std::shared_ptr<Extras> extras_ = std::make_shared<Extras>();
  Interner strings_;
  Buffer<uint32_t> codes_;  // For each of strings_.
  // Since it last started afresh.
  uint64_t bytes_ = 0;
  uint64_t rows_ = 0;
  int64_t loose_rows_ = 0;  // How many more rows to go without looking for repeats.
};

}  // namespace quern
