// The rules for rows that repeat or replace others.
//
// Events are the same if their name, stored id, time and $insert_id are. The one with the greatest
// mp_processing_time_ms wins, and then the last to arrive. An event with no $insert_id is known by
// its content, and by which occurrence of that content it is in its file. A profile replaces the
// earlier ones of its id.
#pragma once

#include <cstdint>
#include <map>

#include "store/piece.h"

namespace quern {

struct Duplicates {
  Buffer<uint32_t> dropped;                       // Rows of the piece.
  std::map<uint32_t, Buffer<uint32_t>> replaced;  // Stored rows, by segment. They ascend.
};

// If a winner equals the stored row, that stays. With `live`, an event with no $insert_id is new.
Duplicates FindDuplicates(const Piece& piece, BlobFiles& files, const Manifest& manifest,
                          bool live);

}  // namespace quern
