#include "store/stored_snapshot.h"

#include <algorithm>
#include <ranges>

#include "base/error.h"
#include "base/text.h"
#include "store/string_reader.h"

namespace quern {
namespace {

class ColumnDictionary final : public Dictionary {
 public:
  ColumnDictionary(uint32_t id, BlobFiles& files, const StoredStrings& strings)
      : Dictionary(id, strings.size(), /*sorted=*/false), strings_(files, strings) {}

  std::string_view Text(uint32_t entry) const override { return strings_[entry]; }

  std::optional<uint32_t> Find(std::string_view text) const override {
    // Most queries look up a constant or two, for which an index would not pay.
    constexpr int kScans = 3;
    if (scans_ < kScans) {
      ++scans_;
      for (uint32_t entry = 0; entry < size(); ++entry) {
        if (strings_[entry] == text) return entry;
      }
      return {};
    }
    strings_.Extend(index_);
    const uint32_t entry = index_.Find(text);
    return entry == Interner::kAbsent ? std::nullopt : std::optional(entry);
  }

 private:
  StringReader strings_;
  mutable int scans_ = 0;
  mutable Interner index_;
};

class UserDictionary final : public Dictionary {
 public:
  UserDictionary(BlobFiles& files, const StoredStrings& ids, const Ranking& ranking)
      : Dictionary(0, ranking.size(), /*sorted=*/true), ids_(files, ids), ranking_(ranking) {}

  std::string_view Text(uint32_t entry) const override {
    if (canonical_ids_.empty()) canonical_ids_ = ranking_.canonical_ids();
    return ids_[canonical_ids_[entry] - 1];
  }

  std::optional<uint32_t> Find(std::string_view text) const override {
    const auto entries = std::views::iota(0U, size());
    const auto found = std::ranges::partition_point(
        entries, [&](uint32_t entry) { return CompareUtf16(Text(entry), text) < 0; });
    return found != entries.end() && Text(*found) == text ? std::optional(*found) : std::nullopt;
  }

 private:
  StringReader ids_;
  const Ranking& ranking_;
  mutable Indexes canonical_ids_;
};

}  // namespace

std::shared_ptr<const Snapshot> Snapshot::Open(FileSystem& fs, const std::string& directory) {
  return std::make_shared<StoredSnapshot>(Version::Require({fs, directory}));
}

std::shared_ptr<const Snapshot> Snapshot::Open(FileSystem& fs, const std::string& directory,
                                               std::string_view token) {
  return std::make_shared<StoredSnapshot>(Version::Named({fs, directory}, token));
}

StoredSnapshot::StoredSnapshot(Version version)
    : version_(std::move(version)),
      segments_(manifest().segments.size()),
      run_lists_(segments_.size()),
      dictionaries_(2 * std::max(manifest().tables[0].size(), manifest().tables[1].size())) {}

StoredSnapshot::~StoredSnapshot() = default;

uint64_t StoredSnapshot::rows(Table table) const {
  uint64_t rows = 0;
  for (const StoredSegment& segment : manifest().segments) {
    if (segment.table == table) rows += segment.live_rows();
  }
  return rows;
}

std::optional<int64_t> StoredSnapshot::last_time() const {
  std::optional<int64_t> last;
  for (const StoredSegment& stored : manifest().segments) {
    if (stored.table == Table::kEvents) last = std::max(last, std::optional(stored.max_time));
  }
  return last;
}

const std::vector<ColumnInfo>& StoredSnapshot::properties(Table table) const {
  std::vector<ColumnInfo>& properties = properties_[static_cast<size_t>(table)];
  const std::vector<StoredColumn>& columns = manifest().columns(table);
  while (kFirstProperty + properties.size() < columns.size()) {
    properties.push_back(columns[kFirstProperty + properties.size()].info);
  }
  return properties;
}

std::optional<uint32_t> StoredSnapshot::FindProperty(Table table, std::string_view name) const {
  const std::optional<uint32_t> column = manifest().FindColumn(table, name);
  return column ? std::optional(*column - kFirstProperty) : std::nullopt;
}

const Dictionary* StoredSnapshot::dictionary(Table table, uint32_t column) const {
  const uint32_t id = column == kUserColumn ? 0 : 2 * column + static_cast<uint32_t>(table);
  if (const Dictionary* open = dictionaries_.at(id).get()) return open;
  const StoredStrings& strings = manifest().columns(table).at(column).dictionary;
  if (strings.ends.empty() && column != kUserColumn && column != kNameColumn) return nullptr;
  return &FindDictionary(id);
}

const Dictionary& StoredSnapshot::FindDictionary(uint32_t id) const {
  std::unique_ptr<Dictionary>& dictionary = dictionaries_.at(id);
  if (!dictionary && id == 0) {
    dictionary = std::make_unique<UserDictionary>(files(), manifest().ids(), ranking());
  } else if (!dictionary) {
    dictionary = std::make_unique<ColumnDictionary>(
        id, files(), manifest().tables[id % 2].at(id / 2).dictionary);
  }
  return *dictionary;
}

const Segment& StoredSnapshot::segment(uint32_t position) const {
  std::unique_ptr<Segment>& segment = segments_[position];
  if (!segment) segment = std::make_unique<Segment>(files(), manifest(), position);
  return *segment;
}

const Ranking& StoredSnapshot::ranking() const {
  if (!ranking_) ranking_.emplace(files(), manifest());
  return *ranking_;
}

RowFilter StoredSnapshot::Filter(const Scan& scan) const {
  return {scan, *dictionary(Table::kEvents, kNameColumn)};
}

std::vector<uint32_t> StoredSnapshot::SegmentsFor(const RowFilter& filter) const {
  const std::vector<StoredSegment>& all = manifest().segments;
  std::vector<uint32_t> positions;
  for (uint32_t position = 0; position < all.size(); ++position) {
    if (filter.Overlaps(all[position])) positions.push_back(position);
  }
  std::ranges::stable_sort(positions, {}, [&](uint32_t at) { return all[at].min_time; });
  return positions;
}

UserGather StoredSnapshot::GatherFor(const Scan& scan) const {
  RowFilter filter = Filter(scan);
  const uint64_t identity_version = manifest().identity_version();
  std::vector<const RunList*> lists;
  for (const uint32_t position : SegmentsFor(filter)) {
    if (run_lists_[position].empty()) {
      run_lists_[position] = RunList::Of(segment(position), ranking().codes(), identity_version);
    }
    for (const RunList& list : run_lists_[position]) lists.push_back(&list);
  }
  return {std::move(lists), std::move(filter), identity_version};
}

std::unique_ptr<Rows> StoredSnapshot::Profiles(uint32_t first_user, uint32_t end_user) const {
  if (!profiles_) profiles_.emplace(GatherFor({.table = Table::kPeople}));
  return std::make_unique<StoredRows>(
      *this, Table::kPeople,
      ChooseProfiles(profiles_->Gather(first_user, end_user), ranking().canonical_ids()));
}

}  // namespace quern
