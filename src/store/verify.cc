#include "store/verify.h"

#include <atomic>

#include "base/parallel.h"
#include "store/structure.h"

namespace quern {

VerifySummary Verify(const StoreDirectory& directory, unsigned threads,
                     const std::function<void(size_t, size_t)>& progress) {
  const Version version = Version::Require(directory);
  const Manifest& manifest = version.manifest;
  VerifySummary summary = {manifest.segments.size()};
  summary.unfinished_bytes =
      version.files->Map(manifest.generation, 0)->bytes().size() - version.log_size;
  for (const StoredSegment& segment : manifest.segments) summary.rows += segment.live_rows();

  for (const Blob& blob : manifest.Blobs()) version.files->Open(blob).ReadAll();
  CheckLists(*version.files, manifest);
  const Ranking ranking(*version.files, manifest);
  std::atomic<size_t> done = 0;
  ParallelFor(summary.segments, threads, [&](size_t position) {
    BlobFiles files(directory.fs(), directory.path());  // Unmapped as soon as it has been read.
    CheckSegment(files, manifest, position, ranking.codes());
    progress(++done, summary.segments);
  });
  return summary;
}

}  // namespace quern
