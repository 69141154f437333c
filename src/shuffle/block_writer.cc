#include "shuffle/block_writer.h"

#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <utility>

#include "base/error.h"
#include "base/random_name.h"
#include "base/units.h"

namespace quern {

BlockWriter::~BlockWriter() {
  if (!path_.empty()) unlink(path_.c_str());
}

void BlockWriter::Put(Block block) {
  if (block.bytes.size() <= memory_left_) {
    memory_left_ -= block.bytes.size();
  } else {
    CheckDiskUse(size_ + block.bytes.size(), disk_bytes_);
    const std::string bytes = std::exchange(block.bytes, {});
    Append(bytes);
    block.file = path_;
    block.offset = size_;
    block.size = bytes.size();
    size_ += bytes.size();
  }
  blocks_.push_back(std::move(block));
}

void BlockWriter::Append(std::string_view bytes) try {
  if (!file_) {
    if (mkdir(folder_.c_str(), 0700) != 0 && errno != EEXIST) ThrowErrno("cannot make " + folder_);
    path_ = fmt::format("{}/{}.blocks", folder_, RandomName());
    file_ = LocalFileSystem().Create(path_);
  }
  file_->Append(bytes);
} catch (const Error& error) {
  throw Error(error.code(), "{}. The query needs room for temporary files; see --temp-dir",
              error.what());
}

std::vector<Block> BlockWriter::Release() {
  path_.clear();
  return std::move(blocks_);
}

void CheckDiskUse(uint64_t bytes, uint64_t limit) {
  if (bytes <= limit) return;
  throw Error(
      ErrorCode::kSizeLimit,
      "disk limit exceeded: the query needs more than {} of temporary files; see --max-temp",
      FormatSize(limit));
}

}  // namespace quern
