#pragma once

#include <cstdint>
#include <limits>
#include <string_view>
#include <utility>
#include <vector>

#include "base/short_text.h"
#include "store/hash.h"
#include "store/text_list.h"

namespace quern {

// Numbers distinct strings from 0, in the order in which they are added.
class Interner {
 public:
  static constexpr uint32_t kAbsent = std::numeric_limits<uint32_t>::max();

  static constexpr size_t kLongestText = (1 << 24) - 1;

  static uint32_t Hash(std::string_view text) {
    if (text.size() > kLongestShortText) return HashBytes(text);
    const auto [first, last] = WordsOf(text);
    const __uint128_t product =
        __uint128_t{first ^ 0x9E37'79B9'7F4A'7C15} * ((last ^ 0xC2B2'AE3D'27D4'EB4F) + text.size());
    const auto folded = static_cast<uint64_t>(product ^ product >> 64);
    return folded ^ folded >> 32;
  }

  size_t size() const { return texts_.size(); }
  const TextList& texts() const { return texts_; }
  TextList Release() && { return std::move(texts_); }

  uint32_t Find(std::string_view text, uint32_t hash) const {
    return slots_[Probe(text, hash)].entry;
  }
  uint32_t Find(std::string_view text) const { return Find(text, Hash(text)); }

  // Returns the old number if the text has one.
  uint32_t Add(std::string_view text, uint32_t hash) {
    const size_t slot = Probe(text, hash);
    return slots_[slot].entry != kAbsent ? slots_[slot].entry : Insert(text, hash, slot);
  }
  uint32_t Add(std::string_view text) { return Add(text, Hash(text)); }

  // A large table misses the cache on every look-up, unless these are called some way ahead.
  void PrefetchSlot(uint32_t hash) const { __builtin_prefetch(&slots_[hash & mask()]); }
  void PrefetchText(uint32_t hash) const {
    __builtin_prefetch(texts_.bytes.data() + slots_[hash & mask()].offset);
  }

 private:
  struct Slot {
    uint32_t hash = 0;
    uint32_t entry = kAbsent;
    uint64_t offset : 40 = 0;
    uint64_t size : 24 = 0;
  };

  // Like ShortTextWords, but with one path for 4 to 16 bytes, as lengths here cannot be predicted.
  static std::pair<uint64_t, uint64_t> WordsOf(std::string_view text) {
    if (text.size() < 4) return ShortTextWords(text);
    const auto word = [&](size_t at) {
      uint32_t bytes = 0;
      std::memcpy(&bytes, text.data() + at, sizeof bytes);
      return uint64_t{bytes};
    };
    const size_t step = text.size() / 8 * 4;
    return {word(0) << 32 | word(step), word(text.size() - 4) << 32 | word(text.size() - 4 - step)};
  }
  static bool Same(std::string_view a, std::string_view b) {
    return a.size() == b.size() &&
           (a.size() <= kLongestShortText ? WordsOf(a) == WordsOf(b) : a == b);
  }

  std::string_view TextOf(const Slot& slot) const {
    return {texts_.bytes.data() + slot.offset, slot.size};
  }
  size_t mask() const { return slots_.size() - 1; }

  // The slot that holds `text`, or else the free one where it belongs.
  size_t Probe(std::string_view text, uint32_t hash) const {
    for (size_t at = hash & mask();; at = (at + 1) & mask()) {
      const Slot& slot = slots_[at];
      if (slot.entry == kAbsent || (slot.hash == hash && Same(text, TextOf(slot)))) return at;
    }
  }
  uint32_t Insert(std::string_view text, uint32_t hash, size_t slot);

  TextList texts_;
  std::vector<Slot> slots_ = std::vector<Slot>(8);
};

}  // namespace quern
