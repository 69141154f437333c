#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace quern {

// The 64-bit XXH3 hash, which is also the store's checksum.
uint64_t HashBytes(std::string_view bytes, uint64_t seed = 0);

// The same, for processors that have AVX2.
uint64_t HashBytesWithAvx2(const char* bytes, size_t size, uint64_t seed);

}  // namespace quern
