// Parses one input file, on several threads, into staged batches.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "ingest/chunk_parser.h"

namespace quern {

struct StageSetup {
  const ImportOptions& options;
  Spill& spill;
  size_t chunk_size;
  unsigned threads;
  // Told of the rows in each chunk, from any thread. It may throw.
  std::function<void(uint64_t)> on_rows;
};

struct StagedFile {
  struct Rejections {
    uint64_t lines_before;
    Spilled<std::vector<Rejection>> list;
  };

  std::string name;
  std::vector<StagedBatch> batches;  // They have no clock yet.
  TimeEvidence evidence;
  InputFacts facts;
  uint64_t rows = 0;  // Rejected ones too.
  uint64_t rejected = 0;
  std::vector<Rejections> rejections;
  uint64_t records = 0;      // That a transform made the rows of.
  uint64_t order_lines = 0;  // That were joined into orders.
  std::string columns_taken;
};

// Errors start with the line, if there is one. The caller adds the file's name.
StagedFile StageText(ByteStream& content, const StageSetup& setup);
StagedFile StageParquet(std::string_view file, const StageSetup& setup);

}  // namespace quern
