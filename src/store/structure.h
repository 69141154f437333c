// What readers take on trust once the checksums hold: that each number which refers to something
// is in range, and that what should be in order is. Both throw kCorrupt.
#pragma once

#include <cstdint>

#include "store/identities.h"
#include "store/version.h"

namespace quern {

// Dictionaries, links and the ranking.
void CheckLists(BlobFiles& files, const Manifest& manifest);

// Requires that CheckLists has passed. `codes` are the Ranking's.
void CheckSegment(BlobFiles& files, const Manifest& manifest, uint32_t position, Indexes codes);

}  // namespace quern
