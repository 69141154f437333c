#include "store/compaction.h"

#include <algorithm>
#include <map>

#include "base/parallel.h"
#include "store/segment_rows.h"
#include "store/transaction.h"

namespace quern {
namespace {

constexpr uint32_t kChunkRows = 32 << 10;
// Below this size, rewriting a segment costs less than the syncs that go with it.
constexpr uint64_t kTrivialRows = 16 << 10;

// Segments of one table and month, by their positions in the manifest.
using Group = std::vector<uint32_t>;
using GroupKey = std::pair<Table, int64_t>;

std::map<GroupKey, Group> GroupsOf(const Manifest& manifest) {
  std::map<GroupKey, Group> groups;
  for (uint32_t position = 0; position < manifest.segments.size(); ++position) {
    const StoredSegment& segment = manifest.segments[position];
    const bool events = segment.table == Table::kEvents;
    groups[{segment.table, events ? MonthStart(segment.min_time) : 0}].push_back(position);
  }
  return groups;
}

bool NeedsFullRewrite(const Manifest& manifest, const Group& group) {
  uint64_t rows = 0;
  for (const uint32_t position : group) {
    const StoredSegment& segment = manifest.segments[position];
    if (!segment.deleted.empty() || segment.identity_version != manifest.identity_version()) {
      return true;
    }
    rows += segment.rows;
  }
  // Cuts come from samples, so a merge may itself leave one more segment than is needed.
  return group.size() > rows / (kMostSegmentRows * 9 / 10) + 1;
}

// What to merge is always the end of a group, which keeps the order of arrival.
Indexes ChooseInputs(const Manifest& manifest, const Group& group, Effort effort, bool growing) {
  if (effort == Effort::kFull) return NeedsFullRewrite(manifest, group) ? group : Indexes();
  const bool eager = effort == Effort::kTidy;
  const uint64_t ratio = eager && !growing ? 16 : 2;
  const auto logged = std::ranges::find_if(
      group, [&](uint32_t position) { return IsLog(manifest.segments[position].layout.file); });
  auto first = group.end();
  for (uint64_t rows = 0; first != group.begin(); --first) {
    const StoredSegment& segment = manifest.segments[first[-1]];
    const uint64_t more = segment.live_rows();
    const bool full = segment.full && 2 * more > segment.rows;
    const bool unlike = full || more > std::max(ratio * rows, kTrivialRows);
    if (first <= logged && (rows > 0 ? unlike : full)) break;
    rows += more;
  }
  const Indexes inputs(first, group.end());
  const bool worthwhile = eager ? inputs.size() > 1 || logged != group.end() : inputs.size() >= 8;
  return worthwhile ? inputs : Indexes();
}

SegmentRows LiveRows(const Segment& segment, uint32_t begin) {
  const Slice slice = {&segment, begin, std::min(begin + kChunkRows, segment.stored().rows)};
  Buffer<uint8_t> marks(slice.rows().size(), 1);
  segment.UnmarkDeleted(slice.rows(), marks.data());
  return SegmentRows(slice).Select(MarkedPositions(marks));
}

class Compactor {
 public:
  Compactor(const StoreDirectory& directory, Effort effort, const Resources& resources,
            const std::function<void()>& poll)
      : writer_(directory), effort_(effort), resources_(resources), poll_(poll) {}

  // The first try lets writers in while it works, and fails if they delete one of its rows.
  void Merge(const GroupKey& key, bool growing) {
    if (!TryMerge(key, growing, /*locked=*/false)) TryMerge(key, growing, /*locked=*/true);
  }

  void Finish() {
    Transaction transaction(writer_, Transaction::Kind::kManifest);
    transaction.OrderUsers();
    transaction.EndLog();
    if (effort_ == Effort::kFull) transaction.RewriteLists();
    transaction.Commit();
  }

 private:
  bool TryMerge(const GroupKey& key, bool growing, bool locked) {
    std::optional<Transaction> transaction;
    if (locked) transaction.emplace(writer_, Transaction::Kind::kManifest);
    Version version = Version::Require(writer_.directory());
    const Group group = GroupsOf(version.manifest)[key];
    const Indexes inputs = ChooseInputs(version.manifest, group, effort_, growing);
    if (inputs.empty()) return true;
    NewFiles files(writer_.directory());
    const std::vector<StoredSegment> written = Rewrite(version, inputs, files);

    if (!locked) transaction.emplace(writer_, Transaction::Kind::kManifest);
    const std::vector<StoredSegment>& latest = transaction->manifest().segments;
    Buffer<uint32_t> replaced;
    for (const uint32_t position : inputs) {
      const StoredSegment& input = version.manifest.segments[position];
      const auto found = std::ranges::find(latest, input.layout, &StoredSegment::layout);
      if (found == latest.end() || found->live_rows() != input.live_rows()) return false;
      replaced.push_back(found - latest.begin());
    }
    version.pin.reset();
    transaction->Replace(replaced, written, files);
    transaction->Commit();
    return true;
  }

  static Partition::Forecast Forecast(const Version& version, Indexes inputs) {
    Partition::Forecast forecast;
    for (const uint32_t position : inputs) {
      const Segment segment(*version.files, version.manifest, position);
      const StoredSegment& stored = segment.stored();
      Buffer<uint32_t> rows;
      for (uint32_t row = 0; row < stored.rows; row += Partition::Forecast::kStride) {
        if (!segment.IsDeleted(row)) rows.push_back(row);
      }
      const SegmentRows sample(Slice::Of(segment, std::move(rows)));
      if (stored.table == Table::kEvents) {
        std::ranges::copy(sample.Times(), std::back_inserter(forecast.samples));
      } else {
        std::ranges::copy(sample.Ids(), std::back_inserter(forecast.samples));
      }
      const SegmentRows first(Slice{&segment, 0, std::min(stored.rows, 256U)});
      forecast.bytes += Footprint(first.ReadBatch(segment.columns())) / first.size() * stored.rows;
      forecast.rows += stored.live_rows();
    }
    return forecast;
  }

  std::vector<StoredSegment> Rewrite(const Version& version, Indexes inputs,
                                     NewFiles& files) const {
    const StoreDirectory& directory = writer_.directory();
    const Manifest& manifest = version.manifest;
    const Table table = manifest.segments[inputs[0]].table;
    Spill spill(resources_.spill_budget(),
                [&] { return directory.fs().CreateScratch(directory.path()); });
    Partition partition(table, Forecast(version, inputs), resources_, spill);
    ParallelFor(inputs.size(), resources_.threads, [&](size_t input) {
      const Segment segment(*version.files, manifest, inputs[input]);
      for (uint32_t begin = 0; begin < segment.stored().rows; begin += kChunkRows) {
        poll_();
        partition.Add(input << 32 | begin, LiveRows(segment, begin).ReadBatch(segment.columns()));
      }
    });
    const Ranking ranking(*version.files, manifest);
    const UserOrder order = {ranking.codes(), manifest.identity_version()};
    std::vector<StoredSegment> written(partition.size());
    partition.Drain(order, [&](size_t index, Piece piece) {
      written[index] = std::move(piece).Write(files.Create(), resources_.threads, poll_).segment;
    });
    return written;
  }

  StoreWriter writer_;
  const Effort effort_;
  const Resources resources_;
  const std::function<void()>& poll_;
};

std::unique_ptr<FileLock> LockCompaction(const StoreDirectory& directory, bool wait) {
  const std::string path = directory.CompactionLockPath();
  directory.fs().Create(path);
  return directory.fs().Lock(path, wait ? LockMode::kExclusive : LockMode::kExclusiveIfFree);
}

}  // namespace

CompactionSummary Compact(const StoreDirectory& directory, Effort effort,
                          const Resources& resources, const std::function<void()>& poll) {
  const Manifest manifest = Version::Require(directory).manifest;
  const std::map<GroupKey, Group> groups = GroupsOf(manifest);
  Compactor compactor(directory, effort, resources, poll);
  for (auto group = groups.begin(); group != groups.end(); ++group) {
    const auto next = std::next(group);
    const bool growing = next == groups.end() || next->first.first != group->first.first;
    if (ChooseInputs(manifest, group->second, effort, growing).empty()) continue;
    if (const auto lock = LockCompaction(directory, effort == Effort::kFull)) {
      compactor.Merge(group->first, growing);
    }
  }
  if (effort != Effort::kKeepUp) compactor.Finish();
  return {manifest.segments.size(), Version::Require(directory).manifest.segments.size()};
}

}  // namespace quern
