#pragma once

#include <span>
#include <string>

#include "shuffle/block.h"

namespace quern {

// The folder for one query's blocks. A worker makes it when it needs it, and it goes with this.
class BlockFolder {
 public:
  // An empty `parent` is $TMPDIR, or else /var/tmp.
  explicit BlockFolder(const std::string& parent);
  BlockFolder(const BlockFolder&) = delete;
  BlockFolder& operator=(const BlockFolder&) = delete;
  ~BlockFolder();

  const std::string& parent() const { return parent_; }
  const std::string& path() const { return path_; }

  // Removes those files of `blocks` that are in this folder, and that none of `kept` is in.
  void Remove(std::span<const Block> blocks, std::span<const Block> kept = {}) const;

 private:
  std::string parent_;
  std::string path_;
};

}  // namespace quern
