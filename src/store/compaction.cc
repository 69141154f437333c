#include "store/compaction.h"

#include <algorithm>
#include <map>

#include "store/rewrite.h"

namespace quern {
namespace {

// Below this size, rewriting a segment costs less than the syncs that go with it.
constexpr uint64_t kTrivialRows = 16 << 10;

bool NeedsFullRewrite(const Manifest& manifest, const SegmentGroup& group) {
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
Indexes ChooseInputs(const Manifest& manifest, const SegmentGroup& group, Effort effort,
                     bool growing) {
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

class Compactor {
 public:
  Compactor(const StoreDirectory& directory, Effort effort, const Resources& resources,
            const std::function<void()>& poll)
      : writer_(directory), effort_(effort), resources_(resources), poll_(poll) {}

  // The first try lets writers in while it works, and fails if they delete one of its rows.
  void Merge(const SegmentGroupKey& key, bool growing) {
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
  bool TryMerge(const SegmentGroupKey& key, bool growing, bool locked) {
    std::optional<Transaction> transaction;
    if (locked) transaction.emplace(writer_, Transaction::Kind::kManifest);
    Version version = Version::Require(writer_.directory());
    const SegmentGroup group = SegmentGroups(version.manifest)[key];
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

  std::vector<StoredSegment> Rewrite(const Version& version, Indexes inputs,
                                     NewFiles& files) const {
    const Ranking ranking(*version.files, version.manifest);
    const SegmentRewrite rewrite = {resources_,
                                    {ranking.codes(), version.manifest.identity_version()},
                                    [&]() -> BlobWriter& { return files.Create(); },
                                    poll_};
    std::vector<StoredSegment> written;
    for (WrittenSegment& one : RewriteSegments(writer_.directory(), version, inputs, rewrite)) {
      written.push_back(std::move(one.segment));
    }
    return written;
  }

  StoreWriter writer_;
  const Effort effort_;
  const Resources resources_;
  const std::function<void()>& poll_;
};

}  // namespace

CompactionSummary Compact(const StoreDirectory& directory, Effort effort,
                          const Resources& resources, const std::function<void()>& poll) {
  const Manifest manifest = Version::Require(directory).manifest;
  const std::map<SegmentGroupKey, SegmentGroup> groups = SegmentGroups(manifest);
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
