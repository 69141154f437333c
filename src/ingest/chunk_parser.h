// Turns the records of one part of a file into staged batches.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "ingest/plain.h"
#include "ingest/row_draft.h"

namespace quern {

struct Rejection {
  uint64_t line;  // Or the row of a Parquet file. 0 if it is unknown.
  std::string reason;
  std::string row;

  auto Fields() { return std::tie(line, reason, row); }
};

struct ParsedChunk {
  PlainColumns columns;
  std::vector<StagedBatch> batches;
  Spilled<TextList> order_lines;
  TimeEvidence evidence;
  InputFacts facts;
  uint64_t rows = 0;  // Rejected ones too.
  uint64_t plain_rows = 0;
  uint64_t records = 0;  // That were given to a transform.
  uint64_t lines = 0;
  // Their lines count from 1 in the chunk, as those before it may not be counted yet.
  Spilled<std::vector<Rejection>> rejections;
  uint64_t rejected = 0;
  bool fatal = false;  // Whether the last rejection ends the import.
};

struct ChunkSetup {
  const ImportOptions& options;
  Spill& spill;
  std::optional<size_t> products_column;
};

// `read` gives records to a sink. Those of a text file lie in `text`.
void ParseChunk(const ChunkSetup& setup, std::string_view text,
                const std::function<void(RecordSink&)>& read, ParsedChunk& out);

// `orders` are from JoinOrderLines.
void ParseOrders(const ChunkSetup& setup, const std::vector<std::string>& orders, ParsedChunk& out);

// Whether records with these fields may be some vendor's.
bool FitsAnyVendor(const ChunkSetup& setup, const Record& record);

}  // namespace quern
