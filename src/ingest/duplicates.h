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

// Stored rows, by segment and row, that have the user and time of a new one. Each has whether a new
// one repeats it.
using MetRows = std::map<std::pair<uint32_t, uint32_t>, bool>;

struct DuplicateRules {
  bool live = false;  // Whether an event with no $insert_id is always new.
  bool list_met = false;
};

struct Duplicates {
  Buffer<uint32_t> dropped;                       // Rows of the piece.
  std::map<uint32_t, Buffer<uint32_t>> replaced;  // Stored rows, by segment. They ascend.
  MetRows met;
};

// If a winner equals the stored row, that stays.
Duplicates FindDuplicates(const Piece& piece, BlobFiles& files, const Manifest& manifest,
                          DuplicateRules rules);

}  // namespace quern
