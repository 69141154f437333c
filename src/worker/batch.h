// What a coordinator and a worker say to each other through Spark.
//
// One Spark task runs a batch of the engine's tasks. The driver in spark/ moves these messages as
// packets of frame.h, and reads only the fields that are marked "for Spark". It sends a worker the
// ClusterQuery, the TaskBatch, an Attempt, the parcels that the batch reads and an empty packet.
// The worker answers with a BatchReport, the parcels that the batch wrote and an empty packet.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <tuple>
#include <vector>

#include "formats/result_writer.h"
#include "worker/protocol.h"

namespace quern {

// Where a line of the result stands: its part file, its task, and its row among those.
struct ResultPlace {
  uint32_t partition = 0;
  uint32_t task = 0;
  uint64_t row = 0;

  auto operator<=>(const ResultPlace&) const = default;
  auto Fields() { return std::tie(partition, task, row); }
};

// Text that orders as the places do.
inline std::string AddressOf(const ResultPlace& place) {
  return fmt::format("{:08x}{:08x}{:016x}", place.partition, place.task, place.row);
}

// Where each block starts, of those that one task wrote of the result.
inline std::vector<ResultPlace> PlacesOf(uint32_t task, std::span<const Block> blocks) {
  std::vector<ResultPlace> places;
  std::map<uint32_t, uint64_t> rows;  // So far, in each partition.
  for (const Block& block : blocks) {
    places.push_back({block.partition, task, rows[block.partition]});
    rows[block.partition] += block.rows;
  }
  return places;
}

// from <= address < to.
struct Addresses {
  std::string from;
  std::optional<std::string> to;

  auto Fields() { return std::tie(from, to); }
};

// A block on its way through Spark's shuffle. It goes to whoever reads any address from `low` to
// `high`. A task that runs again may cut its blocks elsewhere, so readers never name blocks.
struct Parcel {
  std::string low;                  // For Spark.
  std::optional<std::string> high;  // For Spark.
  // Parcels arrive in any order, and are merged by these two.
  uint32_t task = 0;
  uint32_t sequence = 0;
  uint64_t first_row = 0;  // For a block of the result.
  Block block;

  bool IsFor(const Addresses& reader) const {
    return (!reader.to || low < *reader.to) && (!high || *high >= reader.from);
  }
  auto Fields() { return std::tie(low, high, task, sequence, first_row, block); }
};

// The `file` of a reported block whose bytes stay in Spark.
constexpr std::string_view kInSpark = "(Spark)";

// How tasks can write a result that is too large to report.
struct TaskOutput {
  std::string folder;                  // A staging folder, on a path that may be shared, or on S3.
  std::optional<ResultFormat> format;  // Unset for lines of text.

  auto Fields() { return std::tie(folder, format); }
};

struct ClusterQuery {
  QuerySpec spec;
  uint64_t digest = 0;                   // Of the plan that the coordinator's machine got.
  std::string working_folder;            // Used wherever it exists.
  std::vector<std::string> environment;  // As NAME=VALUE. It may hold credentials.
  std::optional<TaskOutput> output;

  auto Fields() { return std::tie(spec, digest, working_folder, environment, output); }
};

// Lines of the result, from <= place < to.
struct ResultPiece {
  ResultPlace from;
  ResultPlace to;
  std::string file;     // Where to write them. If it is empty, they are reported.
  std::string columns;  // BatchReport::columns, of all batches.

  auto Fields() { return std::tie(from, to, file, columns); }
};

struct TaskBatch {
  std::vector<Task> tasks;       // With none and no piece, the worker only prepares the query.
  std::vector<Addresses> reads;  // For each task, unless they come with their blocks.
  std::optional<ResultPiece> piece;

  auto Fields() { return std::tie(tasks, reads, piece); }
};

struct Attempt {
  uint32_t number = 0;  // From 0.
  std::string executor;

  auto Fields() { return std::tie(number, executor); }
};

struct BatchReport {
  uint32_t succeeded = 0;    // For Spark: how many tasks did, before the first that failed.
  bool worth_retry = false;  // For Spark: whether the failure may pass.
  Attempt attempt;
  std::optional<Failure> failure;  // Of anything but a task.
  // A task's blocks have all their bytes here, or are all kInSpark.
  std::vector<Reply> replies;
  bool reaches_output = false;  // Whether this machine can write to TaskOutput::folder.
  std::string columns;          // Lines of the result that show all its columns. See Grid::Survey.
  std::string lines;            // Of the piece.

  auto Fields() {
    return std::tie(succeeded, worth_retry, attempt, failure, replies, reaches_output, columns,
                    lines);
  }
};

}  // namespace quern
