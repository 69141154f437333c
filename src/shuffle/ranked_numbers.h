#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "base/file_system.h"

namespace quern {

// A bag of finite numbers on disk, kept as sorted runs. A rank is found by searching, not merging.
class RankedNumbers {
 public:
  explicit RankedNumbers(const std::string& folder)
      : file_(LocalFileSystem().CreateScratch(folder)) {}

  // `numbers` ascend. `totals` is empty if each counts once, and otherwise has their running count.
  void Add(std::span<const double> numbers, std::span<const uint64_t> totals = {});

  uint64_t size() const { return size_; }
  // The least has rank 1.
  double AtRank(uint64_t rank) const;

 private:
  struct Run {
    uint64_t offset;
    uint64_t length;
    bool counted;  // Then its totals follow its numbers.
  };

  uint64_t CountUpTo(double number) const;

  std::unique_ptr<ScratchFile> file_;
  std::vector<Run> runs_;
  uint64_t end_ = 0;
  uint64_t size_ = 0;
};

}  // namespace quern
