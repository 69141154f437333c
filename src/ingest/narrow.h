// Staged rows wait in memory or on disk, so they are kept in as few bytes as is cheap.
#pragma once

#include <cstdint>
#include <string>
#include <tuple>

#include "store/batch.h"

namespace quern {

// Numbers, as their distances from the least.
class NarrowArray {
 public:
  NarrowArray() = default;
  explicit NarrowArray(const Buffer<uint32_t>& codes);
  explicit NarrowArray(const Buffer<double>& numbers);

  // Each requires the type that was given.
  Buffer<uint32_t> Codes() const;
  Buffer<double> Numbers() const;

  auto Fields() { return std::tie(size_, base_, width_, bytes_); }

 private:
  template <typename Get>
  void Fill(int64_t least, int64_t most, Get distance);
  template <typename T>
  Buffer<T> Widen() const;

  uint32_t size_ = 0;
  int64_t base_ = 0;
  uint8_t width_ = 0;  // Bytes. With 8, they are the doubles themselves.
  Buffer<char> bytes_;
};

class NarrowCells {
 public:
  NarrowCells() = default;
  explicit NarrowCells(const Cells& cells);

  Cells Widen() &&;

  auto Fields() { return std::tie(rows_, codes_, numbers_, lengths_, texts_); }

 private:
  NarrowArray rows_;
  NarrowArray codes_;
  NarrowArray numbers_;
  NarrowArray lengths_;
  std::string texts_;
};

}  // namespace quern
