// A store remembers whom it has erased, so that an old export or a pull cannot bring them back.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "store/erasure.h"

namespace quern {

class ForgottenUsers {
 public:
  // Reads those of a store, which need not exist.
  explicit ForgottenUsers(const StoreDirectory& directory);

  // Whether a row is of a user who was erased after it happened. What they do later is new. A time
  // in the future cannot be true, so that row counts as old.
  bool Covers(std::string_view id, int64_t time, bool wall_clock) const;
  bool empty() const { return list_.hashes.empty(); }
  bool operator==(const ForgottenUsers& other) const { return list_ == other.list_; }

  // The caller holds the store's commit lock.
  void Add(const StoreDirectory& directory, std::span<const std::string> ids);

 private:
  struct List {
    std::vector<uint64_t> hashes;  // Of the ids, ascending.
    std::vector<int64_t> times;    // When each was erased.
    int64_t wall_clock_lead = 0;   // Of the store's zone over UTC, at the last erasure.

    auto Fields() { return std::tie(hashes, times, wall_clock_lead); }
    bool operator==(const List&) const = default;
  };

  List list_;
};

// Erases users as EraseUsers does, and the rejected rows that mention them, and remembers them.
Erased ForgetUsers(const StoreDirectory& directory, std::span<const std::string> ids,
                   const Resources& resources, const std::function<void()>& poll);

}  // namespace quern
