// What a store holds at one commit, and the changes that lead to the next.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <string>
#include <tuple>
#include <vector>

#include "store/blob.h"
#include "store/snapshot.h"

namespace quern {

constexpr uint32_t kFormatVersion = 1;

// Distinct strings, only ever appended to. An entry never straddles two blobs.
struct StoredStrings {
  BlobList ends;  // 64 bits each.
  BlobList bytes;

  uint32_t size() const { return SizeOf(ends) / sizeof(uint64_t); }
  auto Fields() { return std::tie(ends, bytes); }
};

struct StoredColumn {
  ColumnInfo info;  // Counts live rows only.
  StoredStrings dictionary;
  // Set once a string was turned away. So no string is both an entry and loose.
  bool closed = false;

  auto Fields() {
    return std::tie(info.name, info.nulls, info.booleans, info.numbers, info.dates, info.strings,
                    info.nested, info.loose_strings, dictionary, closed);
  }
};

// The identity version of a segment whose users are in the order of their stored ids.
constexpr uint64_t kUnranked = ~uint64_t{0};

struct StoredSegment {
  Table table = Table::kEvents;
  uint32_t rows = 0;
  int64_t min_time = 0;
  int64_t max_time = 0;
  uint64_t identity_version = kUnranked;  // Under which its users were put in order.
  Blob layout;                            // A SegmentLayout. It also identifies the segment.
  BlobList deleted;                       // 32-bit row numbers.
  bool full = false;  // Whether it is about as large as its writer could make one.

  uint32_t live_rows() const { return rows - SizeOf(deleted) / sizeof(uint32_t); }
  auto Fields() {
    return std::tie(table, rows, min_time, max_time, identity_version, layout, deleted, full);
  }
};

// The arrays of a Ranking. It may date from before the latest ids and links.
struct StoredRanking {
  uint64_t identity_version = 0;
  Blob sorted_ids;
  Blob canonical_ids;
  Blob codes;

  auto Fields() { return std::tie(identity_version, sorted_ids, canonical_ids, codes); }
};

// Everything in it is added to what is there.
struct Edit {
  struct Column {
    Table table;
    uint32_t column;  // One past the last makes a new column.
    StoredColumn added;
    auto Fields() { return std::tie(table, column, added); }
  };
  struct Deletion {
    uint32_t segment;  // Its position in the manifest.
    Blob rows;
    auto Fields() { return std::tie(segment, rows); }
  };

  std::vector<Column> columns;
  std::vector<StoredSegment> segments;
  std::vector<Deletion> deletions;
  BlobList links;

  auto Fields() { return std::tie(columns, segments, deletions, links); }
};

struct Manifest {
  uint64_t store_id = 0;    // Random.
  uint64_t generation = 0;  // Also numbers the log whose edits follow this manifest.
  std::string timezone = "UTC";
  bool merge_ids = true;
  // By table, then by ColumnId. The dictionary of the events' user column has the ids of both.
  std::array<std::vector<StoredColumn>, 2> tables = {std::vector<StoredColumn>(kFirstProperty),
                                                     std::vector<StoredColumn>(kFirstProperty)};
  std::vector<StoredSegment> segments;  // In the order of arrival.
  BlobList links;
  StoredRanking ranking;

  const std::vector<StoredColumn>& columns(Table table) const {
    return tables[static_cast<size_t>(table)];
  }
  const StoredStrings& ids() const { return columns(Table::kEvents)[kUserColumn].dictionary; }
  std::optional<uint32_t> FindColumn(Table table, std::string_view name) const;
  // Throws kUsage if `wanted` is set to another zone.
  void RequireTimezone(const std::optional<std::string>& wanted) const;

  // Changes whenever an id may have got another canonical id.
  uint64_t identity_version() const { return links.empty() ? 0 : SizeOf(links) + merge_ids; }

  void Apply(const Edit& edit);

  void ForEachList(const std::function<void(BlobList&)>& visit);
  // All that it names directly. The blobs inside a segment are in the same file as its layout.
  std::vector<Blob> Blobs() const;

  auto Fields() {
    return std::tie(store_id, generation, timezone, merge_ids, tables[0], tables[1], segments,
                    links, ranking);
  }
};

}  // namespace quern
