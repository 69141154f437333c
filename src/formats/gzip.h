#pragma once

#include <memory>

#include "base/file_system.h"

namespace quern {

// The content of `input` if that is gzip, or else its own bytes. Damage throws kBadInput.
// libarchive reads gzip too, but never looks at the checksum. `input` outlives the result.
std::unique_ptr<ByteStream> WithoutGzip(ByteStream& input);

[[noreturn]] void ThrowBadCompression(const char* reason);

}  // namespace quern
