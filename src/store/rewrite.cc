#include "store/rewrite.h"

#include <algorithm>

#include "base/parallel.h"

namespace quern {
namespace {

constexpr uint32_t kChunkRows = 32 << 10;

Partition::Forecast Forecast(const Version& version, Indexes inputs) {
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

}  // namespace

std::map<SegmentGroupKey, SegmentGroup> SegmentGroups(const Manifest& manifest) {
  std::map<SegmentGroupKey, SegmentGroup> groups;
  for (uint32_t position = 0; position < manifest.segments.size(); ++position) {
    const StoredSegment& segment = manifest.segments[position];
    const bool events = segment.table == Table::kEvents;
    groups[{segment.table, events ? MonthStart(segment.min_time) : 0}].push_back(position);
  }
  return groups;
}

SegmentRows LiveRows(const Segment& segment, uint32_t begin, uint32_t count) {
  const Slice slice = {&segment, begin, std::min(begin + count, segment.stored().rows)};
  Buffer<uint8_t> marks(slice.rows().size(), 1);
  segment.UnmarkDeleted(slice.rows(), marks.data());
  return SegmentRows(slice).Select(MarkedPositions(marks));
}

std::vector<WrittenSegment> RewriteSegments(const StoreDirectory& directory, const Version& version,
                                            Indexes inputs, const SegmentRewrite& rewrite) {
  const Manifest& manifest = version.manifest;
  const Resources& resources = rewrite.resources;
  Spill spill(resources.spill_budget(),
              [&] { return directory.fs().CreateScratch(directory.path()); });
  Partition partition(manifest.segments[inputs[0]].table, Forecast(version, inputs), resources,
                      spill);
  ParallelFor(inputs.size(), resources.threads, [&](size_t input) {
    const Segment segment(*version.files, manifest, inputs[input]);
    for (uint32_t begin = 0; begin < segment.stored().rows; begin += kChunkRows) {
      rewrite.poll();
      Batch batch = LiveRows(segment, begin, kChunkRows).ReadBatch(segment.columns());
      rewrite.edit(batch);
      partition.Add(input << 32 | begin, std::move(batch));
    }
  });
  std::vector<WrittenSegment> written(partition.size());
  partition.Drain(rewrite.order, [&](size_t index, Piece piece) {
    BlobWriter& file = rewrite.new_file();
    written[index] = std::move(piece).Write(file, resources.threads, rewrite.poll);
    return &file;
  });
  return written;
}

std::unique_ptr<FileLock> LockCompaction(const StoreDirectory& directory, bool wait) {
  const std::string path = directory.CompactionLockPath();
  directory.fs().Create(path);
  return directory.fs().Lock(path, wait ? LockMode::kExclusive : LockMode::kExclusiveIfFree);
}

}  // namespace quern
