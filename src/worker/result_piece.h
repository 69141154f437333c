#pragma once

#include <optional>
#include <span>
#include <string>

#include "worker/batch.h"

namespace quern {

// Writes the piece's lines, out of `parcels`, to its file, which appears whole or not at all. If it
// has no file, returns them.
std::string TakePiece(const ResultPiece& piece, std::span<const Parcel> parcels,
                      const std::optional<TaskOutput>& output);

}  // namespace quern
