#pragma once

#include <emmintrin.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <span>
#include <vector>

#include "base/buffer.h"

namespace quern {

// Searches the events of a batch, one user at a time. A search that fails gives end().
class Timeline {
 public:
  // How many rows a search looks at in one step. That much spare capacity in `marks` saves a copy.
  static constexpr uint32_t kWindow = 32;

  // `held` numbers each row's held values, or is empty.
  Timeline(std::span<const double> times, Buffer<uint32_t> marks, Buffer<uint32_t> held)
      : times_(times), marks_(std::move(marks)), held_(std::move(held)) {
    marks_.resize(marks_.size() + kWindow, UINT32_MAX);
  }

  void SetUser(uint32_t begin, uint32_t end) {
    begin_ = begin;
    end_ = end;
    allowance_ = int64_t{kScansPerUser} * (end - begin);
    indexed_ = 0;
  }
  uint32_t begin() const { return begin_; }
  uint32_t end() const { return end_; }

  std::span<const double> times() const { return times_; }
  double time(uint32_t row) const { return times_[row]; }
  uint32_t marks(uint32_t row) const { return marks_[row]; }
  bool SameHeld(uint32_t a, uint32_t b) const { return held_.empty() || held_[a] == held_[b]; }

  // The first row from `from` on with a mark in `mask`.
  uint32_t Find(uint32_t mask, uint32_t from) const {
    for (;; from += kWindow) {
      // How far a search goes is unpredictable, and most end within one window.
      const uint32_t ahead = std::countr_zero(MarkedAmong(&marks_[from], mask));
      if (ahead < kWindow || from + kWindow >= end_) return std::min(from + ahead, end_);
    }
  }

  // The last row before `end` with a mark in `mask`, or else `first`.
  uint32_t FindLast(uint32_t mask, uint32_t first, uint32_t end) const {
    for (; end >= first + kWindow; end -= kWindow) {
      const uint32_t marked = MarkedAmong(&marks_[end - kWindow], mask);
      if (marked != 0) return end - kWindow + std::bit_width(marked) - 1;
    }
    const uint32_t marked = MarkedAmong(&marks_[first], mask) & ((1U << (end - first)) - 1);
    return first + std::bit_width(marked | 1) - 1;
  }

  // The same, among the rows with the held values of row `like`. A user may have very many attempts
  // that each search all later events, so after a few scans this turns to an index.
  uint32_t FindLike(uint32_t like, uint32_t mask, uint32_t from) {
    if (allowance_ < 0) return FindInIndex(like, mask, from);
    uint32_t row = Find(mask, from);
    while (row < end_ && !SameHeld(row, like)) row = Find(mask, row + 1);
    allowance_ -= row - from;
    return row;
  }

  // The first row in [from, end()) at which `clock`, which never falls, fails `before`.
  template <typename Before>
  uint32_t Skip(std::span<const double> clock, uint32_t from, Before before) const {
    if (from == end_) return from;
    // The halves are unpredictable, so this has no branch on them.
    for (uint32_t count = end_ - from; count > 1; count -= count / 2) {
      from += before(clock[from + count / 2]) ? count / 2 : 0;
    }
    return from + (before(clock[from]) ? 1 : 0);
  }
  uint32_t FirstAt(double time, uint32_t from) const {
    return Skip(times_, from, [time](double other) { return other < time; });
  }

 private:
  static constexpr int kScansPerUser = 32;

  // A bit for each of kWindow rows.
  static uint32_t MarkedAmong(const uint32_t* marks, uint32_t mask) {
    const auto four = [&](int index) {
      const __m128i loaded = _mm_loadu_si128(reinterpret_cast<const __m128i*>(marks) + index);
      return _mm_cmpeq_epi32(loaded & _mm_set1_epi32(static_cast<int>(mask)), _mm_setzero_si128());
    };
    const auto sixteen = [&](int i) -> uint32_t {
      return _mm_movemask_epi8(_mm_packs_epi16(_mm_packs_epi32(four(i), four(i + 1)),
                                               _mm_packs_epi32(four(i + 2), four(i + 3))));
    };
    return ~(sixteen(0) | sixteen(4) << 16);
  }

  uint64_t Place(uint32_t like, uint32_t row) const {
    return uint64_t{held_.empty() ? 0 : held_[like]} << 32 | row;
  }
  uint32_t FindInIndex(uint32_t like, uint32_t mask, uint32_t from);

  std::span<const double> times_;
  Buffer<uint32_t> marks_;
  Buffer<uint32_t> held_;
  uint32_t begin_ = 0;
  uint32_t end_ = 0;
  int64_t allowance_ = 0;
  uint32_t indexed_ = 0;                          // The marks that have an index for this user.
  std::array<std::vector<uint64_t>, 32> places_;  // For each mark, its rows' places in order.
};

}  // namespace quern
