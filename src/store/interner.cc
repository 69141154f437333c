#include "store/interner.h"

#include "base/error.h"

namespace quern {

uint32_t Interner::Insert(std::string_view text, uint32_t hash, size_t slot) {
  Check(text.size() <= kLongestText, "an interned text is short");
  // A small table has room to spare, since each collision costs a mispredicted branch.
  constexpr size_t kSmall = 128;
  const uint32_t entry = texts_.size();
  slots_[slot] = {hash, entry, texts_.bytes.size(), text.size()};
  texts_.Add(text);
  if (size() * (size() < kSmall ? 8 : 2) > slots_.size()) {
    for (const Slot& old : std::exchange(slots_, std::vector<Slot>(slots_.size() * 2))) {
      if (old.entry == kAbsent) continue;
      size_t at = old.hash & mask();
      while (slots_[at].entry != kAbsent) at = (at + 1) & mask();
      slots_[at] = old;
    }
  }
  return entry;
}

}  // namespace quern
