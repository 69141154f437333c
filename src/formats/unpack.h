#pragma once

#include <functional>
#include <memory>
#include <string>

#include "base/file_system.h"

namespace quern {

// Calls `use` with the name and the content of each file in `input`: just one unless it is a zip
// or tar archive. Compression (gzip, zstd, bzip2, xz) is recognised by content, and undone. Damage
// throws kBadInput.
void Unpack(ByteStream& input, const std::string& name,
            const std::function<void(const std::string&, ByteStream&)>& use);

// The content of `input`, which outlives the result, with any compression undone.
std::unique_ptr<ByteStream> Decompress(ByteStream& input);

}  // namespace quern
