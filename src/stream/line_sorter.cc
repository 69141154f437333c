#include "stream/line_sorter.h"

#include <absl/hash/hash.h>
#include <hwy/contrib/sort/vqsort.h>

#include <array>
#include <span>
#include <utility>

namespace quern {
namespace {

// Offsets have 32 bits, and a larger sort gains nothing.
constexpr uint64_t kMostMemory = 256 << 20;
constexpr size_t kFirstTableSize = 1 << 8;
// A table of this size is given up, unless a quarter of the lines were repeats.
constexpr size_t kTrialTableSize = 1 << 17;
// How many lines are hashed, and their slots fetched, ahead of their insertion.
constexpr size_t kLookAhead = 32;

// `value` is the offset of a record, and `key` the word by which it is being sorted.
using SortEntry = hwy::K64V64;

class RecordOrder {
 public:
  explicit RecordOrder(const char* records) : records_(records) {}

  const LineRecord& Record(const SortEntry& entry) const {
    return LineRecord::At(records_ + entry.value);
  }

  // Sorts by `key`, and passes on each stretch that shares one.
  template <typename Visit>
  static void SortByKey(std::span<SortEntry> entries, const Visit& visit) {
    if (entries.size() > 1) hwy::VQSort(entries.data(), entries.size(), hwy::SortAscending());
    for (size_t first = 0, end = 0; first < entries.size(); first = end) {
      while (end < entries.size() && entries[end].key == entries[first].key) ++end;
      visit(entries.subspan(first, end - first));
    }
  }

  // The records agree before `offset` of their heads or, with `in_rest`, of the rest.
  void Sort(std::span<SortEntry> entries, bool in_rest, size_t offset) const {
    if (entries.size() < 8 || offset > 512) {
      std::ranges::sort(entries, [this](const SortEntry& a, const SortEntry& b) {
        return Record(a) < Record(b);
      });
      return;
    }
    for (size_t i = 0; i < entries.size(); ++i) {
      Prefetch(entries, i);
      const LineRecord& record = Record(entries[i]);
      entries[i].key = LineRecord::Word((in_rest ? record.rest() : record.head()).substr(offset));
    }
    SortByKey(entries, [&](std::span<SortEntry> equal) {
      if (equal.size() == 1) return;
      if (LineRecord::HasMore(equal[0].key)) {
        Sort(equal, in_rest, offset + LineRecord::kWordBytes);
      } else if (!in_rest) {
        Sort(equal, /*in_rest=*/true, 0);
      }
    });
  }

  void Prefetch(std::span<const SortEntry> entries, size_t current) const {
    const char* const record = records_ + entries[std::min(current + 16, entries.size() - 1)].value;
    __builtin_prefetch(record);
    __builtin_prefetch(record + 64);
  }

 private:
  const char* records_;
};

}  // namespace

size_t LinePageSize(uint64_t memory) { return std::clamp<uint64_t>(memory / 256, 64, 256 << 10); }

void LineRunWriter::Add(const LineRecord& record) {
  if (page_.bytes.size() + record.bytes().size() > page_size_) Finish();
  if (page_.lines == 0 && !page_.starts_run) page_.bytes.reserve(page_size_ + LineRecord::kPadding);
  page_.bytes += record.bytes();
  page_.lines += record.copies;
}

void LineRunWriter::Finish() {
  if (page_.lines == 0) return;
  page_.bytes.append(LineRecord::kPadding, '\0');
  take_(std::exchange(page_, {.partition = page_.partition}));
}

LineSorter::LineSorter(KeyFields fields, uint64_t memory, TakePage take)
    : fields_(std::move(fields)),
      memory_(std::min(memory, kMostMemory)),
      take_(std::move(take)),
      records_(memory_),  // Pages that are never written cost nothing.
      table_(kFirstTableSize) {}

void LineSorter::Add(std::string_view lines) {
  std::array<std::string_view, kLookAhead> ahead;
  std::array<uint32_t, kLookAhead> hashes{};
  while (!lines.empty()) {
    size_t count = 0;
    for (; count < kLookAhead && !lines.empty(); ++count) {
      ahead[count] = lines.substr(0, lines.find('\n') + 1);
      lines.remove_prefix(ahead[count].size());
      if (table_.empty()) continue;
      hashes[count] = absl::HashOf(ahead[count]);
      __builtin_prefetch(&table_[hashes[count] & (table_.size() - 1)]);
    }
    const bool hashed = !table_.empty();
    for (size_t i = 0; i < count; ++i) {
      if (hashed) {
        Insert(ahead[i], hashes[i]);
      } else {
        Append(ahead[i]);
      }
    }
    line_count_ += count;
    if (hashed && record_count_ > table_.size() / 2) ResizeTable();
    const size_t held = used_ + record_count_ * sizeof(SortEntry) + table_.size() * sizeof(Slot);
    if (held > memory_ * 3 / 4 || line_count_ > INT32_MAX) Flush();
  }
}

void LineSorter::Insert(std::string_view line, uint32_t hash) {
  for (size_t place = hash;; ++place) {
    Slot& slot = table_[place & (table_.size() - 1)];
    if (slot.end == 0) {
      slot = {hash, Append(line)};
      return;
    }
    if (slot.hash != hash) continue;
    auto& record = *reinterpret_cast<LineRecord*>(&records_[slot.end - sizeof(LineRecord)]);
    if (record.line() == line) {
      ++record.copies;
      return;
    }
  }
}

uint32_t LineSorter::Append(std::string_view line) {
  const std::string_view text = line.substr(0, line.size() - 1);
  rank_.clear();
  fields_.AppendRank(text, rank_);
  const LineRecord header{.size = static_cast<uint32_t>(rank_.size() + line.size()),
                          .head_size = static_cast<uint32_t>(rank_.size() + fields_.KeySize(text)),
                          .rank_size = static_cast<uint32_t>(rank_.size()),
                          .copies = 1};
  const size_t start = used_ + sizeof header;
  used_ = start + header.size;
  if (used_ + LineRecord::kPadding > records_.size()) records_.resize(used_ + LineRecord::kPadding);
  std::memcpy(&records_[start - sizeof header], &header, sizeof header);
  rank_.copy(&records_[start], rank_.size());
  line.copy(&records_[start + rank_.size()], line.size());
  ++record_count_;
  return start;
}

void LineSorter::ResizeTable() {
  const std::vector<Slot> old = std::exchange(table_, {});
  if (old.size() >= kTrialTableSize && record_count_ > line_count_ * 3 / 4) return;
  table_.resize(old.size() * 2);
  for (const Slot& slot : old) {
    if (slot.end == 0) continue;
    size_t place = slot.hash;
    while (table_[place & (table_.size() - 1)].end != 0) ++place;
    table_[place & (table_.size() - 1)] = slot;
  }
}

void LineSorter::Flush() {
  table_ = std::vector<Slot>(kFirstTableSize);
  Buffer<SortEntry> entries(std::exchange(record_count_, 0));
  size_t offset = 0;
  for (SortEntry& entry : entries) {
    const LineRecord& record = LineRecord::At(&records_[offset]);
    entry.value = offset;
    entry.key = fields_.Partition(record.line().substr(0, record.line().size() - 1));
    offset += record.bytes().size();
  }
  const RecordOrder order(records_.data());
  RecordOrder::SortByKey(entries, [&](std::span<SortEntry> partition) {
    LineRunWriter run(partition[0].key, LinePageSize(memory_), take_);
    order.Sort(partition, /*in_rest=*/false, 0);
    for (size_t i = 0; i < partition.size(); ++i) {
      order.Prefetch(partition, i);
      run.Add(order.Record(partition[i]));
    }
    run.Finish();
  });
  used_ = 0;
  line_count_ = 0;
}

}  // namespace quern
