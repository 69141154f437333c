// A request to S3 costs as much as reading a megabyte or two. So both readers ask for little at
// first, and for more each time that the reading goes on where it left off.
#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "base/file_system.h"

namespace quern {

// The bytes from `begin` to `end`.
std::unique_ptr<ByteStream> StreamObject(std::string url, uint64_t begin, uint64_t end);

// An object of `size` bytes, of which only what is fetched takes room, in the temporary folder.
std::unique_ptr<MappedFile> MapObject(std::string url, uint64_t size);

}  // namespace quern
