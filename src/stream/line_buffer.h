#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "base/buffer.h"

namespace quern {

// Cuts a stream of bytes into stretches of whole lines.
class LineBuffer {
 public:
  // `origin` names the stream in the error for a line that does not fit a task's `memory`.
  LineBuffer(std::string origin, uint64_t memory);

  // Where to put the next bytes. This ends the life of the lines that were given before.
  std::span<char> Space();
  // Takes `size` bytes that were put there, and gives the lines that they complete. A size of 0 is
  // the end of the stream, at which a last line gets the newline that it lacks.
  std::string_view Commit(size_t size);

 private:
  const std::string origin_;
  const uint64_t longest_line_;
  Buffer<char> bytes_;
  size_t given_ = 0;
  size_t size_ = 0;
};

}  // namespace quern
