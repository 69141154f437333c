#include "store/manifest.h"

#include "base/error.h"

namespace quern {
namespace {

template <typename T>
void Append(const std::vector<T>& items, std::vector<T>& list) {
  list.insert(list.end(), items.begin(), items.end());
}

void AddTo(const StoredColumn& added, StoredColumn& column) {
  // Counts go down by wrapping around.
  for (const auto count :
       {&ColumnInfo::nulls, &ColumnInfo::booleans, &ColumnInfo::numbers, &ColumnInfo::dates,
        &ColumnInfo::strings, &ColumnInfo::nested, &ColumnInfo::loose_strings}) {
    column.info.*count += added.info.*count;
  }
  Append(added.dictionary.ends, column.dictionary.ends);
  Append(added.dictionary.bytes, column.dictionary.bytes);
  column.closed |= added.closed;
}

}  // namespace

std::optional<uint32_t> Manifest::FindColumn(Table table, std::string_view name) const {
  for (uint32_t column = kFirstProperty; column < columns(table).size(); ++column) {
    if (columns(table)[column].info.name == name) return column;
  }
  return {};
}

void Manifest::RequireTimezone(const std::optional<std::string>& wanted) const {
  if (!wanted || *wanted == timezone) return;
  throw Error(ErrorCode::kUsage,
              "the store's times are in {}, so it cannot take --timezone {}. Leave the flag out, "
              "or import everything into a new store",
              timezone, *wanted);
}

void Manifest::Apply(const Edit& edit) {
  for (const auto& [table, column, added] : edit.columns) {
    std::vector<StoredColumn>& known = tables.at(static_cast<size_t>(table));
    if (column == known.size()) {
      known.push_back(added);
    } else {
      AddTo(added, known.at(column));
    }
  }
  Append(edit.segments, segments);
  for (const auto& [segment, rows] : edit.deletions) segments.at(segment).deleted.push_back(rows);
  Append(edit.links, links);
}

void Manifest::ForEachList(const std::function<void(BlobList&)>& visit) {
  for (std::vector<StoredColumn>& table : tables) {
    for (StoredColumn& column : table) {
      visit(column.dictionary.ends);
      visit(column.dictionary.bytes);
    }
  }
  for (StoredSegment& segment : segments) visit(segment.deleted);
  visit(links);
}

std::vector<Blob> Manifest::Blobs() const {
  std::vector<Blob> blobs = {ranking.sorted_ids, ranking.canonical_ids, ranking.codes};
  const_cast<Manifest*>(this)->ForEachList([&](const BlobList& list) { Append(list, blobs); });
  for (const StoredSegment& segment : segments) blobs.push_back(segment.layout);
  return blobs;
}

}  // namespace quern
