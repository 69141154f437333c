// A request to S3 costs as much as reading a megabyte or two. So both readers ask for little at
// first, and for more each time that the reading goes on where it left off.
#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "base/file_system.h"

namespace quern {

constexpr uint64_t kLeastRequest = 64 << 10;
constexpr uint64_t kLargestRequest = 4 << 20;
constexpr unsigned kRequestsAtOnce = 4;

// The bytes from `begin` to `end`.
std::unique_ptr<ByteStream> StreamObject(std::string url, uint64_t begin, uint64_t end);

// An object of `size` bytes, of which only what is fetched takes room. That is kept under the
// object's last name in `shared_folder`, which is made if need be, or with none in a temporary
// file.
std::unique_ptr<MappedFile> MapObject(std::string url, uint64_t size,
                                      const std::string& shared_folder);

}  // namespace quern
