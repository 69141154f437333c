// Arrays of codes or numbers, stored at the narrowest width that loses nothing.
#pragma once

#include <cstdint>
#include <span>
#include <tuple>

#include "base/buffer.h"
#include "store/blob.h"
#include "store/row_tests.h"

namespace quern {

// The bytes of one item, but for the last.
enum class Width : uint8_t { kNone, kByte, kShort, kWord = 4, kDouble = 8, kHalfByte = 16 };

// An item stands for (base + item) / 10^decimals, unless it is a double.
struct PackedArray {
  Width width = Width::kNone;
  uint8_t decimals = 0;
  int64_t base = 0;
  Blob items;

  auto Fields() { return std::tie(width, decimals, base, items); }
};

// Codes count as signed, so that the greatest ones pack well with the least.
PackedArray Pack(std::span<const uint32_t> codes, BlobWriter& out);
PackedArray Pack(std::span<const double> numbers, BlobWriter& out);

// Positions in an array: those in `list`, which ascend, or if that is empty all in the range.
struct Positions {
  uint32_t begin = 0;
  uint32_t end = 0;
  Indexes list;
  // May be set beside a list: for each position of the range, whether it is listed.
  const uint8_t* marks = nullptr;

  // Just those in `list`, even if there are none.
  static Positions Of(Indexes list) {
    return list.empty() ? Positions{} : Positions{list.front(), list.back() + 1, list};
  }
  uint32_t size() const { return list.empty() ? end - begin : list.size(); }
  uint32_t operator[](size_t index) const { return list.empty() ? begin + index : list[index]; }
};

class PackedReader {
 public:
  PackedReader(BlobFiles& files, const PackedArray& array) : files_(&files), array_(array) {}

  // Requires the type that was packed.
  void Read(const Positions& positions, uint32_t* out) const;
  void Read(const Positions& positions, double* out) const;

  template <typename T>
  Buffer<T> Read(const Positions& positions) const {
    Buffer<T> values(positions.size());
    Read(positions, values.data());
    return values;
  }

  // Sets the mark of each position whose value is in [least, most], and leaves the other marks.
  // Requires whole numbers less than 2^32 apart.
  void Mark(const Positions& positions, int64_t least, int64_t most, uint8_t* marks) const;
  // The same, for any numbers.
  void Mark(const Positions& positions, const NumberRange& range, uint8_t* marks) const;

  void Prefetch(uint32_t position) const;

  // Bounds on the values, which cost no reading. Doubles have none.
  bool bounded() const { return array_.width != Width::kDouble; }
  double least() const { return ValueOf(0); }
  double most() const { return ValueOf(last_item()); }

 private:
  int64_t last_item() const;
  double ValueOf(int64_t item) const;
  // Calls use(width, items, positions) with the same items in the form that is fastest to read.
  template <typename Use>
  void WithItems(const Positions& positions, Use use) const;
  // The start of the array, once the pages of `positions` are verified.
  const void* Items(const Positions& positions) const;

  BlobFiles* files_;
  PackedArray array_;
  mutable const BlobReader* items_ = nullptr;
  // The bytes that are known to be verified, which spares most reads a look at the blob.
  mutable const char* start_ = nullptr;
  mutable size_t verified_begin_ = 0;
  mutable size_t verified_end_ = 0;
};

}  // namespace quern
