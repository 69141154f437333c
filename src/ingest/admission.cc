#include "ingest/admission.h"

#include <algorithm>
#include <limits>

#include "store/indexes.h"

namespace quern {
namespace {

// A dictionary may always have this many entries, and more while its strings repeat.
constexpr uint64_t kFreeEntries = 64 << 10;
constexpr uint64_t kMostEntries = 1 << 20;
constexpr uint64_t kMostBytes = 64 << 20;
constexpr uint64_t kLeastUsesPerEntry = 4;

// Numbers strings: first those that the dictionary has, then new ones while there is room.
class Numbering {
 public:
  Numbering(const Interner& known, uint64_t room, uint64_t byte_room)
      : known_(known), room_(room), byte_room_(byte_room) {}

  Buffer<uint32_t> Number(const TextList& texts) {
    constexpr size_t kAhead = 8;
    Buffer<uint32_t> hashes(texts.size());
    for (size_t i = 0; i < texts.size(); ++i) hashes[i] = Interner::Hash(texts[i]);
    const Interner& larger = known_.size() > fresh.size() ? known_ : fresh;
    Buffer<uint32_t> numbers(texts.size());
    for (size_t i = 0; i < texts.size(); ++i) {
      if (i + 2 * kAhead < texts.size()) {
        larger.PrefetchSlot(hashes[i + 2 * kAhead]);
        larger.PrefetchText(hashes[i + kAhead]);
      }
      numbers[i] = Number(texts[i], hashes[i]);
    }
    return numbers;
  }

  void Abandon() {
    fresh = {};
    room_ = 0;
  }

  Interner fresh;
  bool refused = false;

 private:
  uint32_t Number(std::string_view text, uint32_t hash) {
    if (const uint32_t entry = known_.Find(text, hash); entry != Interner::kAbsent) return entry;
    const bool full = fresh.size() >= room_ || fresh.texts().bytes.size() >= byte_room_;
    const uint32_t entry = full ? fresh.Find(text, hash) : fresh.Add(text, hash);
    if (entry != Interner::kAbsent) return known_.size() + entry;
    refused = true;
    return entry;
  }

  const Interner& known_;
  uint64_t room_;
  const uint64_t byte_room_;
};

// Sorts by bytes, eight at a time, strings that agree in their first `depth`.
void SortByText(const TextList& texts, std::span<SortItem> items, size_t depth) {
  if (items.size() < 32 || depth > 256) {
    std::ranges::sort(items, {}, [&](const SortItem& item) { return texts[item.tag]; });
    return;
  }
  for (SortItem& item : items) {
    const std::string_view text = texts[item.tag];
    uint64_t bytes = 0;
    text.copy(reinterpret_cast<char*>(&bytes), sizeof bytes, std::min(depth, text.size()));
    item.key = __builtin_bswap64(bytes);
  }
  Sort(items);
  for (size_t first = 0, end = 0; first < items.size(); first = end) {
    while (end < items.size() && items[end].key == items[first].key) ++end;
    if (end - first > 1) SortByText(texts, items.subspan(first, end - first), depth + 8);
  }
}

// Ids that are numbered in order make a scan by user read their tables in order.
void AdmitSorted(const TextList& texts, uint32_t stored, IdFinder& finder, Admitted& admitted) {
  Buffer<SortItem> items(texts.size());
  for (size_t i = 0; i < items.size(); ++i) items[i].tag = i;
  SortByText(texts, items, 0);
  admitted.codes.resize(items.size());
  admitted.entries.bytes.reserve(texts.bytes.size());
  for (const SortItem& item : items) {
    const uint32_t id = finder.Find(texts[item.tag]);
    admitted.codes[item.tag] =
        kFirstEntry + (id != kNoId ? id - 1 : stored + admitted.entries.size());
    if (id == kNoId) admitted.entries.Add(texts[item.tag]);
  }
}

}  // namespace

Admitted Admit(Transaction& transaction, Table table, uint32_t column,
               std::span<StagedStrings* const> lists, Spill& spill) {
  const StoredColumn& stored = transaction.manifest().columns(table)[column];
  const Interner none;
  const Interner& known = column == kUserColumn ? none : transaction.Entries(table, column);
  uint64_t room = std::numeric_limits<uint64_t>::max();
  uint64_t byte_room = room;
  if (column >= kFirstProperty) {
    uint64_t uses = stored.info.strings;
    for (const StagedStrings* list : lists) uses += list->uses;
    const uint64_t most = std::clamp(uses / kLeastUsesPerEntry, kFreeEntries, kMostEntries);
    room = stored.closed ? 0 : most - std::min<uint64_t>(most, known.size());
    byte_room = kMostBytes - std::min(kMostBytes, SizeOf(stored.dictionary.bytes));
  }

  Numbering numbering(known, room, byte_room);
  uint64_t seen = 0;
  for (StagedStrings* list : lists) {
    const bool was_open = !numbering.refused;
    list->numbers = {spill, numbering.Number(*list->texts.Get())};
    // A dictionary that fills up before its strings repeat would only cost time.
    if (was_open && numbering.refused && 2 * numbering.fresh.size() > seen) numbering.Abandon();
    seen += list->uses;
  }

  Admitted admitted = {static_cast<uint32_t>(known.size()), {}, {}, numbering.refused};
  if (column == kUserColumn) {
    AdmitSorted(numbering.fresh.texts(), stored.dictionary.size(), transaction.ids(), admitted);
  } else {
    admitted.codes = Sequence(numbering.fresh.size());
    for (uint32_t& code : admitted.codes) code += kFirstEntry + admitted.known;
    admitted.entries = std::move(numbering.fresh).Release();
  }
  return admitted;
}

}  // namespace quern
