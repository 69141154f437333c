// Compiled with -mavx2, from which xxHash picks its loops.
#define XXH_INLINE_ALL
#include <xxhash.h>

#include "store/hash.h"

namespace quern {

uint64_t HashBytesWithAvx2(const char* bytes, size_t size, uint64_t seed) {
  return XXH3_64bits_withSeed(bytes, size, seed);
}

}  // namespace quern
