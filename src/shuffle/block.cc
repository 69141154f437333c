#include "shuffle/block.h"

#include <fcntl.h>
#include <unistd.h>

#include "base/error.h"

namespace quern {

std::string_view ReadBlock(const Block& block, std::string& buffer) {
  if (block.file.empty()) return block.bytes;
  const int file = open(block.file.c_str(), O_RDONLY | O_CLOEXEC);
  if (file < 0) ThrowErrno("cannot open the temporary file " + block.file);
  if (buffer.size() < block.size) buffer.resize(block.size);
  uint64_t done = 0;
  for (ssize_t got = 1; done < block.size && got > 0; done += got > 0 ? got : 0) {
    got = pread(file, &buffer[done], block.size - done, static_cast<off_t>(block.offset + done));
  }
  close(file);
  if (done < block.size) throw Error(ErrorCode::kIo, "cannot read all of {}", block.file);
  return {buffer.data(), block.size};
}

}  // namespace quern
