#pragma once

#include <span>
#include <string>

#include "shuffle/block.h"

namespace quern {

// The folder for one query's blocks. A worker makes it when it needs it, and it goes with this.
class BlockFolder {
 public:
  BlockFolder();
  BlockFolder(const BlockFolder&) = delete;
  BlockFolder& operator=(const BlockFolder&) = delete;
  ~BlockFolder();

  const std::string& path() const { return path_; }

  // Removes those files of `blocks` that are in this folder, and that none of `kept` is in.
  void Remove(std::span<const Block> blocks, std::span<const Block> kept = {}) const;

 private:
  const std::string path_;
};

}  // namespace quern
