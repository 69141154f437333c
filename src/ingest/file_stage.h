// Parses one input file, on several threads, into staged batches.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "ingest/staged_batch.h"

namespace quern {

struct StageSetup {
  const ImportOptions& options;
  const TimeZone& zone;
  Spill& spill;
  size_t chunk_size;
  unsigned threads;
  // Told of the rows in each chunk, from any thread. It may throw.
  std::function<void(uint64_t)> on_rows;
};

struct StagedFile {
  std::vector<StagedBatch> batches;
  uint64_t rows = 0;  // Rejected ones too.
  uint64_t rejected = 0;
  std::vector<std::string> rejections;  // The first few.
  std::vector<std::string> notes;
};

// Errors and rejections start with the line, if there is one. The caller adds the file's name.
StagedFile StageFile(ByteStream& content, const StageSetup& setup);

}  // namespace quern
