#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "base/file_system.h"

namespace quern {

// A set of byte strings on disk, kept as sorted runs.
class DistinctKeys {
 public:
  explicit DistinctKeys(const std::string& folder)
      : file_(LocalFileSystem().CreateScratch(folder)) {}

  void Add(std::vector<std::string> keys);
  uint64_t Count() const;

 private:
  std::unique_ptr<ScratchFile> file_;
  std::vector<uint64_t> starts_ = {0};  // Of each run, and then the end.
};

}  // namespace quern
