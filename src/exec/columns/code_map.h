#pragma once

#include <cstdint>

#include "base/buffer.h"
#include "base/vector.h"

namespace quern {

// Remembers a number for each code of a series of vectors. Entries for the dictionary last while
// the vectors share it, and those for extras while they share the extras.
class CodeMap {
 public:
  static constexpr uint32_t kUnknown = UINT32_MAX;

  // The entries for this vector's codes, valid until the next call.
  uint32_t* For(const Vector& vector) {
    if (vector.dictionary != dictionary_) entries_.clear();
    const uint64_t extras = vector.extras ? vector.extras->id : extras_;
    if (extras != extras_ && entries_.size() > vector.first_extra()) {
      entries_.resize(vector.first_extra());
    }
    dictionary_ = vector.dictionary;
    extras_ = extras;
    if (entries_.size() < vector.code_limit()) entries_.resize(vector.code_limit(), kUnknown);
    return entries_.data();
  }

  void Clear() { entries_.clear(); }

  // Forgets these codes, and all the extras.
  void Forget(Indexes codes) {
    for (const uint32_t code : codes) {
      if (code < entries_.size()) entries_[code] = kUnknown;
    }
    extras_ = 0;
  }

 private:
  Buffer<uint32_t> entries_;
  const Dictionary* dictionary_ = nullptr;
  uint64_t extras_ = 0;
};

}  // namespace quern
