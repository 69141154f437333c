#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/file_system.h"
#include "stream/line_sorter.h"

namespace quern {

// Merges any number of sorted runs within `memory`. It holds a page of each, so when they are too
// many it first merges some into longer runs, in a scratch file.
class LineMerger {
 public:
  // Gives the bytes of a LinePage, which it may read into the buffer.
  using LoadPage = std::function<std::string_view(std::string& buffer)>;

  LineMerger(uint64_t memory, std::string temporary_folder)
      : memory_(memory), temporary_folder_(std::move(temporary_folder)) {}

  // The pages of a run are added one after another.
  void AddPage(bool starts_run, LoadPage load);
  // Keeps the page in the scratch file.
  void AddPage(const LinePage& page);

  // Passes on the sorted lines, some whole ones at a time, until `take` returns false.
  void Merge(const std::function<bool(std::string_view)>& take);

 private:
  using Run = std::vector<LoadPage>;
  class Tournament;

  Tournament TakeRuns(size_t count);

  const uint64_t memory_;
  const std::string temporary_folder_;
  std::deque<Run> runs_;
  std::unique_ptr<ScratchFile> scratch_;
  uint64_t scratch_size_ = 0;
};

}  // namespace quern
