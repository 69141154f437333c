// The implementation of snapshot.h, for code that needs rows as they are stored.
#pragma once

#include <array>
#include <memory>
#include <optional>
#include <vector>

#include "store/identities.h"
#include "store/segment_rows.h"
#include "store/snapshot.h"
#include "store/user_gather.h"
#include "store/version.h"

namespace quern {

// Everything beyond the manifest is opened on first use.
class StoredSnapshot final : public Snapshot {
 public:
  explicit StoredSnapshot(Version version);
  ~StoredSnapshot() override;

  std::string token() const override { return version_.token(); }
  uint64_t rows(Table table) const override;
  const std::string& timezone() const override { return manifest().timezone; }
  std::optional<int64_t> last_time() const override;
  const std::vector<ColumnInfo>& properties(Table table) const override;
  std::optional<uint32_t> FindProperty(Table table, std::string_view name) const override;
  const Dictionary& users() const override { return *dictionary(Table::kEvents, kUserColumn); }
  const Dictionary* dictionary(Table table, uint32_t column) const override;
  const Dictionary& FindDictionary(uint32_t id) const override;
  std::vector<Split> Splits(const Scan& scan) const override;
  std::unique_ptr<Cursor> Read(const Scan& scan, const Split& split) const override;
  std::unique_ptr<Rows> Profiles(uint32_t first_user, uint32_t end_user) const override;

  const Manifest& manifest() const { return version_.manifest; }
  BlobFiles& files() const { return *version_.files; }
  const Segment& segment(uint32_t position) const;
  const Ranking& ranking() const;

  RowFilter Filter(const Scan& scan) const;
  // The positions of the segments that `filter` can keep rows of, by their first time.
  std::vector<uint32_t> SegmentsFor(const RowFilter& filter) const;
  UserGather GatherFor(const Scan& scan) const;

 private:
  const Version version_;
  mutable std::vector<std::unique_ptr<Segment>> segments_;
  mutable std::vector<std::vector<RunList>> run_lists_;
  mutable std::optional<Ranking> ranking_;
  mutable std::array<std::vector<ColumnInfo>, 2> properties_;
  mutable std::vector<std::unique_ptr<Dictionary>> dictionaries_;  // By id.
  mutable std::optional<UserGather> profiles_;
};

class StoredRows final : public Rows {
 public:
  StoredRows(const StoredSnapshot& snapshot, Table table, SegmentRows rows)
      : snapshot_(snapshot), table_(table), rows_(std::move(rows)) {}

  uint32_t size() const override { return rows_.size(); }
  Vector Read(uint32_t column) const override;
  RecordCells ReadRecords(Indexes columns) const override;
  std::unique_ptr<Rows> Select(Indexes positions) const override;

  const StoredSnapshot& snapshot() const { return snapshot_; }
  const SegmentRows& stored() const { return rows_; }

 private:
  Vector ReadValues(uint32_t column) const;
  void ReadExtras(uint32_t column, Vector& vector) const;

  const StoredSnapshot& snapshot_;
  const Table table_;
  const SegmentRows rows_;
};

}  // namespace quern
