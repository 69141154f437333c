#include "ingest/duplicates.h"

#include <algorithm>
#include <bit>
#include <limits>
#include <tuple>

#include "ingest/staged_batch.h"
#include "store/hash.h"
#include "store/segment_rows.h"

namespace quern {
namespace {

constexpr uint32_t kDescribeRows = 32 << 10;

// A row that shares its sort key with another. Few rows do, so only those are looked at closely.
// Hashes stand in for values: 64 bits are ample among the rows of one user and one millisecond.
struct Candidate {
  uint32_t group;   // Where the piece's rows with that key start in its order.
  uint32_t source;  // A stored segment, or after those a batch of the piece.
  uint32_t row;
  bool keyed = false;
  uint64_t identity = 0;
  uint64_t content = 0;
  double processed = -std::numeric_limits<double>::infinity();
};

// Codes can stand for strings, as a string that is in a dictionary is never loose.
uint64_t HashCell(const Cells& cells, size_t cell) {
  const uint32_t code = cells.codes[cell];
  const std::array<uint64_t, 2> words = {
      uint64_t{cells.column} << 32 | code,
      IsNumeric(code) ? std::bit_cast<uint64_t>(cells.number(cell)) : 0};
  const uint64_t hash = HashBytes(BytesOf(words));
  return cells.text(cell).empty() ? hash : HashBytes(cells.text(cell), hash);
}

class Finder {
 public:
  Finder(const Piece& piece, BlobFiles& files, const Manifest& manifest, DuplicateRules rules)
      : piece_(piece),
        files_(files),
        manifest_(manifest),
        rules_(rules),
        events_(piece.table() == Table::kEvents),
        stored_sources_(manifest.segments.size()),
        insert_id_(manifest.FindColumn(piece.table(), kInsertId).value_or(kUserColumn)),
        processed_(manifest.FindColumn(piece.table(), kProcessingTime).value_or(kUserColumn)),
        contested_(piece.sorted().size()) {
    batch_starts_.push_back(0);
    for (const Batch& batch : piece.batches()) {
      batch_starts_.push_back(batch_starts_.back() + batch.size());
    }
  }

  Duplicates Find() && {
    for (uint32_t position = 0; position < stored_sources_; ++position) AddStored(position);
    AddNew();
    Buffer<SortItem> order(candidates_.size());
    for (uint64_t i = 0; i < order.size(); ++i) order[i] = {i, candidates_[i].group};
    Sort(order);
    std::vector<Candidate> group;
    for (size_t next = 0; next < order.size();) {
      group.clear();
      do {
        group.push_back(candidates_[order[next++].tag]);
      } while (next < order.size() && order[next].key == order[next - 1].key);
      Judge(group);
    }
    for (auto& [segment, rows] : found_.replaced) std::ranges::sort(rows);
    return std::move(found_);
  }

 private:
  size_t FirstWithKey(uint64_t key, size_t from = 0) const {
    const auto sorted = piece_.sorted();
    size_t end = sorted.size();
    for (size_t step = 4; from > 0 && from + step < end; step *= 2) {
      if (sorted[from + step].key >= key) end = from + step;
    }
    const auto near = sorted.subspan(from, end - from);
    return from + (std::ranges::lower_bound(near, key, {}, &SortItem::key) - near.begin());
  }

  bool HasId(uint32_t id) {
    if (has_id_.empty()) {
      has_id_.resize(manifest_.ids().size() + 1);
      for (const uint32_t each : piece_.ids()) has_id_[each] = true;
    }
    return has_id_[id];
  }

  void AddStored(uint32_t position) {
    const StoredSegment& stored = manifest_.segments[position];
    if (stored.table != piece_.table() ||
        (events_ && (stored.max_time < piece_.min_time() || stored.min_time > piece_.max_time()))) {
      return;
    }
    const Segment segment(files_, manifest_, position);
    const Indexes ids = segment.run_ids();
    const size_t first = candidates_.size();
    for (size_t run = 0; run < ids.size(); ++run) {
      if (HasId(ids[run])) AddRun(segment, run);
    }
    Describe(std::span(candidates_).subspan(first), [&](Buffer<uint32_t> rows, bool) {
      return SegmentRows(Slice::Of(segment, std::move(rows))).ReadBatch(segment.columns());
    });
  }

  void AddRun(const Segment& segment, size_t run) {
    const auto sorted = piece_.sorted();
    const uint32_t id = segment.run_ids()[run];
    const Positions rows = {segment.run_starts()[run], segment.run_starts()[run + 1]};
    times_.resize(rows.size());
    segment.times().Read(rows, times_.data());
    const auto least = static_cast<double>(piece_.min_time());
    const auto most = static_cast<double>(piece_.max_time());
    size_t at = 0;
    for (size_t i = events_ ? std::ranges::lower_bound(times_, least) - times_.begin() : 0;
         i < times_.size() && (!events_ || times_[i] <= most); ++i) {
      const uint64_t key = piece_.Key(id, times_[i]);
      at = FirstWithKey(key, at);
      if (at == sorted.size()) return;
      if (sorted[at].key != key || segment.IsDeleted(rows[i])) continue;
      contested_[at] = true;
      candidates_.push_back({static_cast<uint32_t>(at), segment.position(), rows[i]});
    }
  }

  void AddNew() {
    const auto sorted = piece_.sorted();
    constexpr uint32_t kAlone = 0xFFFF'FFFF;
    Buffer<uint32_t> groups;  // By row.
    for (size_t first = 0, end = 0; first < sorted.size(); first = end) {
      while (end < sorted.size() && sorted[end].key == sorted[first].key) ++end;
      if (end - first == 1 && !contested_[first]) continue;
      if (groups.empty()) groups.assign(sorted.size(), kAlone);
      const auto rows = sorted.subspan(first, end - first);
      for (const SortItem& item : rows) groups[item.tag] = first;
      const auto [earliest, latest] = std::ranges::minmax(rows, {}, &SortItem::tag);
      if (OriginOf(earliest.tag) != OriginOf(latest.tag)) contested_[first] = true;
    }
    for (uint32_t number = 0; number < piece_.batches().size() && !groups.empty(); ++number) {
      const Batch& batch = piece_.batches()[number];
      const size_t first = candidates_.size();
      for (uint32_t row = 0; row < batch.size(); ++row) {
        const uint32_t group = groups[batch_starts_[number] + row];
        if (group != kAlone) candidates_.push_back({group, stored_sources_ + number, row});
      }
      const std::array keys = {uint32_t{kNameColumn}, insert_id_, processed_};
      Describe(std::span(candidates_).subspan(first), [&](Indexes rows, bool whole) {
        return whole ? batch.Take(rows) : batch.Take(rows, keys);
      });
    }
  }

  uint32_t OriginOf(uint32_t row) const {
    const auto next = std::ranges::upper_bound(batch_starts_, row);
    return piece_.batches()[next - batch_starts_.begin() - 1].origin;
  }

  // Fills in candidates of one source. Their content matters only in a contested group.
  template <typename Read>
  void Describe(std::span<Candidate> all, Read read) const {
    for (size_t done = 0; done < all.size(); done += kDescribeRows) {
      const auto some = all.subspan(done, std::min<size_t>(kDescribeRows, all.size() - done));
      Buffer<uint32_t> rows;
      bool whole = false;
      for (const Candidate& candidate : some) {
        rows.push_back(candidate.row);
        whole = whole || contested_[candidate.group];
      }
      const Batch batch = read(std::move(rows), whole);
      for (size_t i = 0; i < some.size(); ++i) some[i].identity = batch.ids[i];
      for (const Cells& cells : batch.columns) Absorb(cells, some);
    }
  }

  void Absorb(const Cells& cells, std::span<Candidate> candidates) const {
    for (size_t cell = 0; cell < cells.size(); ++cell) {
      Candidate& candidate = candidates[cells.row(cell)];
      const uint64_t hash = HashCell(cells, cell);
      const uint32_t code = cells.codes[cell];
      candidate.content += hash;
      if (!events_) continue;
      if (cells.column == kNameColumn) {
        candidate.identity += hash;
      } else if (cells.column == insert_id_ && (IsNumeric(code) || !cells.text(cell).empty())) {
        candidate.identity += hash;
        candidate.keyed = true;
      } else if (cells.column == processed_ && code == kNumberCode) {
        candidate.processed = cells.number(cell);
      }
    }
  }

  bool IsStored(const Candidate& candidate) const { return candidate.source < stored_sources_; }

  void Discard(const Candidate& loser) {
    if (IsStored(loser)) return found_.replaced[loser.source].push_back(loser.row);
    found_.dropped.push_back(batch_starts_[loser.source - stored_sources_] + loser.row);
  }

  void Judge(std::span<Candidate> group) {
    for (Candidate& candidate : group) {
      if (events_ && !candidate.keyed) candidate.identity += candidate.content;
    }
    std::ranges::sort(group, {}, [](const Candidate& candidate) {
      return std::tuple(candidate.identity, candidate.source, candidate.row);
    });
    for (size_t first = 0, end = 0; first < group.size(); first = end) {
      while (end < group.size() && group[end].identity == group[first].identity) ++end;
      const auto same = group.subspan(first, end - first);
      if (events_ && rules_.list_met) ListMet(same);
      if (!events_ || same[0].keyed) {
        KeepOne(same);
      } else if (!rules_.live) {
        KeepOccurrences(same);
      }
    }
  }

  void ListMet(std::span<const Candidate> same) {
    const size_t stored = std::ranges::count_if(same, [&](auto& one) { return IsStored(one); });
    for (size_t i = 0; i < stored; ++i) {
      found_.met[{same[i].source, same[i].row}] = i < same.size() - stored;
    }
  }

  void KeepOne(std::span<const Candidate> same) {
    const Candidate* winner = same.data();
    for (const Candidate& candidate : same) {
      if (candidate.processed >= winner->processed) winner = &candidate;
    }
    if (IsStored(same[0]) && same[0].content == winner->content) winner = same.data();
    for (const Candidate& candidate : same) {
      if (&candidate != winner) Discard(candidate);
    }
  }

  // The store ends up with as many as it had or as any one file has, whichever is more.
  void KeepOccurrences(std::span<const Candidate> same) {
    size_t kept = 0;
    size_t occurrence = 0;
    std::optional<uint32_t> origin;
    for (const Candidate& candidate : same) {
      if (IsStored(candidate)) {
        ++kept;
        continue;
      }
      const uint32_t own = piece_.batches()[candidate.source - stored_sources_].origin;
      occurrence = std::exchange(origin, own) == own ? occurrence + 1 : 1;
      if (occurrence <= kept) Discard(candidate);
      kept = std::max(kept, occurrence);
    }
  }

  const Piece& piece_;
  BlobFiles& files_;
  const Manifest& manifest_;
  const DuplicateRules rules_;
  const bool events_;
  const uint32_t stored_sources_;
  // kUserColumn, which is not among a batch's columns, if the store has no such property.
  const uint32_t insert_id_;
  const uint32_t processed_;
  std::vector<uint32_t> batch_starts_;
  std::vector<bool> has_id_;
  std::vector<bool> contested_;  // By group: whether it has stored rows, or rows of several files.
  Buffer<double> times_;
  std::vector<Candidate> candidates_;
  Duplicates found_;
};

}  // namespace

Duplicates FindDuplicates(const Piece& piece, BlobFiles& files, const Manifest& manifest,
                          DuplicateRules rules) {
  return Finder(piece, files, manifest, rules).Find();
}

}  // namespace quern
