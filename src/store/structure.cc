#include "store/structure.h"

#include <algorithm>
#include <cmath>

#include "base/bytes.h"
#include "store/partition.h"
#include "store/segment_rows.h"
#include "store/string_reader.h"

namespace quern {
namespace {

constexpr uint32_t kChunkRows = 32 << 10;
constexpr double kLargestDate = 8.64e15;  // JavaScript's.

class Checker {
 public:
  Checker(BlobFiles& files, uint64_t file) : files_(files), path_(files.Path(file)) {}

  void Require(bool holds, std::string_view part) const {
    if (!holds) ThrowDamaged(path_, fmt::format("{} cannot be right", part));
  }

  template <typename T>
  std::span<const T> Array(const Blob& blob) const {
    Require(blob.size % sizeof(T) == 0, "the size of an array");
    return files_.Open(blob).Array<T>();
  }

  void Packed(const PackedArray& array, uint64_t count, bool codes) const {
    const auto widths = {Width::kNone, Width::kHalfByte, Width::kByte, Width::kShort, Width::kWord};
    const bool known = std::ranges::count(widths, array.width) > 0;
    const uint64_t size = array.width == Width::kHalfByte
                              ? (count + 1) / 2
                              : count * static_cast<uint64_t>(array.width);
    Require((known || (array.width == Width::kDouble && !codes)) && array.decimals <= 6 &&
                array.base > -(int64_t{1} << 53) && array.base < int64_t{1} << 53 &&
                Array<char>(array.items).size() == size,
            "a packed array");
  }

 private:
  BlobFiles& files_;
  const std::string path_;
};

void CheckDictionary(const Checker& check, BlobFiles& files, const StoredStrings& strings) {
  uint64_t last = 0;
  for (const Blob& blob : strings.ends) {
    for (const uint64_t end : check.Array<uint64_t>(blob)) {
      check.Require(end >= last && end - last <= Interner::kLongestText, "a dictionary");
      last = end;
    }
  }
  check.Require(last == SizeOf(strings.bytes), "a dictionary");
  const StringReader reader(files, strings);
  Interner distinct;
  for (uint32_t entry = 0; entry < reader.size(); ++entry) {
    check.Require(distinct.Add(reader[entry]) == entry, "a dictionary");
  }
}

void CheckLinks(const Checker& check, const Manifest& manifest) {
  const auto is_id = [ids = manifest.ids().size()](uint32_t id) {
    return id != kNoId && id <= ids;
  };
  Identities identities;
  for (const Blob& blob : manifest.links) {
    for (const Link& link : check.Array<Link>(blob)) {
      check.Require(is_id(link.from) && is_id(link.to) && link.source <= Link::kMapping, "a link");
      check.Require(link.source == Link::kMapping || (identities.Head(link.from) == link.from &&
                                                      identities.Head(link.to) != link.from),
                    "a link");
      identities.Add(link);
    }
  }
}

void CheckRanking(const Checker& check, BlobFiles& files, const Manifest& manifest) {
  const Indexes sorted = check.Array<uint32_t>(manifest.ranking.sorted_ids);
  std::vector<bool> seen(sorted.size() + 1);
  check.Require(sorted.size() <= manifest.ids().size(), "the order of ids");
  for (const uint32_t id : sorted) {
    check.Require(id != kNoId && id <= sorted.size() && !seen[id], "the order of ids");
    seen[id] = true;
  }
  if (!Ranking::UpToDate(manifest)) return;
  const Indexes canonical = check.Array<uint32_t>(manifest.ranking.canonical_ids);
  const Indexes codes = check.Array<uint32_t>(manifest.ranking.codes);
  Manifest outdated = manifest;
  outdated.ranking.codes = {};
  const Ranking derived(files, outdated);
  check.Require(std::ranges::equal(canonical, derived.canonical_ids()) &&
                    std::ranges::equal(codes, derived.codes()),
                "the order of users");
}

void CheckColumn(const Checker& check, BlobFiles& files, const ColumnLayout& layout, uint32_t rows,
                 uint32_t entries, bool names) {
  const Indexes listed = check.Array<uint32_t>(layout.rows.value_or(Blob()));
  check.Require(
      !layout.rows || (!listed.empty() && StrictlyAscending(listed) && listed.back() < rows),
      "the rows of a column");
  const uint32_t cells = layout.rows ? listed.size() : rows;
  check.Require(!names || cells == rows, "the names of events");
  check.Packed(layout.codes, cells, /*codes=*/true);
  if (layout.numbers) check.Packed(*layout.numbers, cells, /*codes=*/false);
  std::optional<TextBlockReader> texts;
  if (layout.texts) {
    const auto ends = check.Array<TextBlocks::End>(layout.texts->ends);
    check.Require(!ends.empty() && ends.back().texts == cells &&
                      std::ranges::is_sorted(ends, {}, &TextBlocks::End::texts),
                  "the texts of a column");
    texts.emplace(files, *layout.texts);
  }
  for (uint32_t begin = 0; begin < cells; begin += kChunkRows) {
    const Positions some = {begin, std::min(begin + kChunkRows, cells)};
    const auto codes = PackedReader(files, layout.codes).Read<uint32_t>(some);
    const auto numbers =
        PackedReader(files, layout.numbers.value_or(PackedArray())).Read<double>(some);
    for (uint32_t i = 0; i < codes.size(); ++i) {
      const uint32_t code = codes[i];
      const bool fits = IsEntry(code)     ? code - kFirstEntry < entries
                        : IsText(code)    ? texts.has_value()
                        : IsNumeric(code) ? layout.numbers.has_value()
                                          : code != kUndefinedCode || !layout.rows;
      check.Require(fits && (IsEntry(code) || !names) &&
                        (code != kDateCode || std::abs(numbers[i]) <= kLargestDate),
                    "a value");
      if (texts) texts->Read(begin + i);
    }
  }
}

void CheckRuns(const Checker& check, const SegmentLayout& layout, const StoredSegment& stored,
               Indexes codes, bool ranked) {
  const Indexes ids = check.Array<uint32_t>(layout.run_ids);
  const Indexes starts = check.Array<uint32_t>(layout.run_starts);
  check.Require(!ids.empty() && starts.size() == ids.size() + 1 && starts[0] == 0 &&
                    starts.back() == stored.rows && StrictlyAscending(starts) &&
                    std::ranges::max(ids) < codes.size(),
                "the runs of users");
  check.Require(!ranked || std::ranges::is_sorted(Pick(codes, ids)), "the order of users");
  check.Require(stored.table == Table::kEvents ||
                    (ids.size() == stored.rows && std::ranges::min(ids) != kNoId),
                "the ids of profiles");
}

}  // namespace

void CheckLists(BlobFiles& files, const Manifest& manifest) {
  const Checker check(files, manifest.generation);
  for (const std::vector<StoredColumn>& table : manifest.tables) {
    check.Require(table.size() >= kFirstProperty, "the list of columns");
    Interner names;
    for (uint32_t column = 0; column < table.size(); ++column) {
      CheckDictionary(check, files, table[column].dictionary);
      check.Require(
          column < kFirstProperty || names.Add(table[column].info.name) == column - kFirstProperty,
          "the list of columns");
    }
  }
  CheckLinks(check, manifest);
  CheckRanking(check, files, manifest);
}

void CheckSegment(BlobFiles& files, const Manifest& manifest, uint32_t position, Indexes codes) {
  const StoredSegment& stored = manifest.segments[position];
  const Checker check(files, stored.layout.file);
  const bool events = stored.table == Table::kEvents;
  check.Require((events || stored.table == Table::kPeople) && stored.min_time <= stored.max_time &&
                    stored.min_time >= -kLargestDate && stored.max_time <= kLargestDate &&
                    (!events || MonthStart(stored.min_time) == MonthStart(stored.max_time)),
                "the range of a segment");
  const auto layout = Decode<SegmentLayout>(files.Open(stored.layout).ReadAll());
  CheckRuns(check, layout, stored, codes, stored.identity_version == manifest.identity_version());
  check.Packed(layout.times, stored.rows, /*codes=*/false);
  check.Packed(layout.offsets, stored.rows, /*codes=*/false);
  check.Packed(layout.ties, stored.rows, /*codes=*/true);
  for (uint32_t begin = 0; begin < stored.rows; begin += kChunkRows) {
    const Positions some = {begin, std::min(begin + kChunkRows, stored.rows)};
    for (const double time : PackedReader(files, layout.times).Read<double>(some)) {
      check.Require(time >= stored.min_time && time <= stored.max_time, "a time");
    }
    for (const double offset : PackedReader(files, layout.offsets).Read<double>(some)) {
      check.Require(std::abs(offset) <= 86'400, "the offset of a time");
    }
  }
  for (const Blob& blob : stored.deleted) {
    for (const uint32_t row : check.Array<uint32_t>(blob))
      check.Require(row < stored.rows, "a deletion");
  }
  const std::vector<StoredColumn>& columns = manifest.columns(stored.table);
  check.Require(layout.layouts.size() == layout.columns.size() &&
                    StrictlyAscending(layout.columns) &&
                    (!events || (!layout.columns.empty() && layout.columns[0] == kNameColumn)),
                "the list of columns");
  for (size_t i = 0; i < layout.columns.size(); ++i) {
    const uint32_t column = layout.columns[i];
    check.Require(column >= kNameColumn && column < columns.size(), "the list of columns");
    CheckColumn(check, files, Decode<ColumnLayout>(files.Open(layout.layouts[i]).ReadAll()),
                stored.rows, columns[column].dictionary.size(), column == kNameColumn);
  }
}

}  // namespace quern
