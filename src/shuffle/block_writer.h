#pragma once

#include <cstdint>
#include <limits>
#include <memory>
#include <string>
#include <vector>

#include "base/file_system.h"
#include "shuffle/block.h"

namespace quern {

// Keeps the first blocks in memory, and appends the others to one new file.
class BlockWriter : public BlockSink {
 public:
  // `folder` is made if it is needed.
  BlockWriter(std::string folder, uint64_t memory_bytes,
              uint64_t disk_bytes = std::numeric_limits<uint64_t>::max())
      : folder_(std::move(folder)), memory_left_(memory_bytes), disk_bytes_(disk_bytes) {}
  // Removes the file, unless it has been released.
  ~BlockWriter() override;

  void Put(Block block) override;

  const std::vector<Block>& blocks() const { return blocks_; }
  // The file becomes the caller's to remove.
  std::vector<Block> Release();

 private:
  void Append(std::string_view bytes);

  const std::string folder_;
  uint64_t memory_left_;
  const uint64_t disk_bytes_;
  std::vector<Block> blocks_;
  std::string path_;
  std::unique_ptr<WritableFile> file_;
  uint64_t size_ = 0;
};

// Throws kSizeLimit if a query's temporary files would hold more than it may use.
void CheckDiskUse(uint64_t bytes, uint64_t limit);

}  // namespace quern
