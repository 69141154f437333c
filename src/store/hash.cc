#include "store/hash.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace quern {

uint64_t HashBytes(std::string_view bytes, uint64_t seed) {
  if (bytes.size() > XXH3_MIDSIZE_MAX && __builtin_cpu_supports("avx2")) {
    return HashBytesWithAvx2(bytes.data(), bytes.size(), seed);
  }
  return XXH3_64bits_withSeed(bytes.data(), bytes.size(), seed);
}

}  // namespace quern
