#pragma once

#include <cstdint>

#include "files/text_files.h"

namespace quern {

// Where the record that has the byte at `position` starts, in a plain file whose first record is at
// `first`. It is exact unless that record starts TextFiles::kLongestCrossing or more before.
uint64_t RecordStart(const InputFile& file, const TextLayout& layout, uint64_t first,
                     uint64_t position);

}  // namespace quern
