// What a coordinator and a worker process say to each other.
//
// The worker program, quern-worker, reads requests from standard input and answers each on
// standard output. Both are pipes, and carry the frames of frame.h. The worker exits when its input
// closes, even in the middle of a task.
//
// Every worker prepares the query for itself. A query is then a row of stages. Each task of stage 0
// reads a split of the source, and each task of a later stage reads blocks that the stage before
// wrote. A task is a pure function of its request, so it can run on any worker, or twice.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "base/error.h"
#include "script/fault.h"
#include "shuffle/block.h"

namespace quern {

// An entry of TaskEnvironment::file_lists.
struct FileList {
  std::string patterns;
  std::string files;

  bool operator==(const FileList&) const = default;
  auto Fields() { return std::tie(patterns, files); }
};

struct QuerySpec {
  std::string script;
  std::string script_name;    // As errors and stack traces show it.
  std::string params = "{}";  // JSON.
  int64_t now = 0;            // The frozen clock, in UTC milliseconds.
  bool now_chosen = false;    // Whether the user set it. If not, a checkpoint may.
  std::string store;          // The directory.
  // Snapshot::token(), of one that the coordinator holds open. Empty if there is no store.
  std::string snapshot;
  bool optimize = true;
  bool use_routines = true;  // Whether optimised callbacks may be compiled. See Failure.
  // These two require that `optimize` is off.
  bool trace = false;
  bool check = false;
  std::optional<std::string> user;  // The only one whose records the source yields.
  // Properties to supply for computed names, beyond the optimiser's guess. See Failure.
  std::vector<std::string> more_properties;
  bool all_properties = false;  // Supply every property for computed names.
  uint32_t batch_rows = 0;      // 0 picks the usual sizes. Tests make these tiny.
  uint64_t split_rows = 0;
  uint64_t page_rows = 0;
  bool always_spill = false;

  // These two are TaskEnvironment's.
  std::optional<std::vector<std::string>> allowed_folders;
  std::string block_folder;
  bool keep_blocks = false;          // Whether `block_folder` is a checkpoint's.
  uint64_t disk_limit = UINT64_MAX;  // For the files in it.
  // The query's workers on one machine share it. It is made when needed, and goes with the query.
  std::string query_folder;
  std::vector<FileList> file_lists;  // Another worker's Reply::file_lists, to take as true.
  bool partitioned = false;          // Whether the result goes to a file for each partition.

  auto Fields() {
    return std::tie(script, script_name, params, now, now_chosen, store, snapshot, optimize,
                    use_routines, trace, check, user, more_properties, all_properties, batch_rows,
                    split_rows, page_rows, always_spill, allowed_folders, block_folder, keep_blocks,
                    disk_limit, query_folder, file_lists, partitioned);
  }
};

struct Task {
  uint32_t stage = 0;
  uint32_t index = 0;  // Within the stage. For stage 0, the split.
  // Try the stage's merging reducers on a sample and write no blocks. See StageInfo.
  bool probe = false;
  // Run the user's own text, unoptimised, in a fresh context, to get a faithful error.
  bool literal = false;
  // Reply::verdicts of the latest conclusive probe, or empty.
  std::string verdicts;
  // After stage 0: blocks in the order of the tasks that wrote them, and the keys to keep,
  // from_key <= key < to_key.
  std::vector<Block> blocks;
  std::optional<std::string> from_key;
  std::optional<std::string> to_key;
  // How many bytes of blocks the reply may carry. The rest go to a file.
  uint64_t reply_bytes = 0;

  auto Fields() {
    return std::tie(stage, index, probe, literal, verdicts, blocks, from_key, to_key, reply_bytes);
  }
};

struct Request {
  enum class Kind : uint8_t {
    kPrepare,  // Takes `query`, and forgets the last one.
    kTask,     // Takes `task`.
    kExplain,  // Takes `task.verdicts`.
    kFinish,   // Forgets the query and gets a fresh context ready. It has no reply.
  };
  Kind kind = Kind::kPrepare;
  QuerySpec query;
  Task task;

  auto Fields() { return std::tie(kind, query, task); }
};

struct StageInfo {
  std::string label;  // Such as "Events, filter, groupBy".
  // Whether the stage must be probed before it runs. The verdicts that count are those of the
  // conclusive probe with the lowest task index. A probe with no items is not conclusive.
  bool needs_probe = false;
  // If set, the stage may end once its first tasks have written this many rows.
  std::optional<uint64_t> wanted_rows;

  auto Fields() { return std::tie(label, needs_probe, wanted_rows); }
};

struct Failure {
  ErrorCode code = ErrorCode::kInternal;
  std::string message;
  std::optional<ScriptFault> fault;
  // Not an error: the script computed these property names, which the optimiser had not guessed.
  // Prepare the query again with them added to QuerySpec::more_properties.
  std::vector<std::string> missed_properties;
  bool oversized_batch = false;  // The query may then succeed without routines.

  auto Fields() { return std::tie(code, message, fault, missed_properties, oversized_batch); }
};

struct Count {
  std::string name;
  double amount = 0;

  auto Fields() { return std::tie(name, amount); }
};

struct Reply {
  std::optional<Failure> failure;
  // What console.log printed, an entry a call, up to a cap; also on a failure.
  std::vector<std::string> logs;
  uint64_t logs_left_out = 0;
  std::vector<Count> counts;
  std::vector<std::string> notes;
  std::vector<std::string> opened_files;

  // For kPrepare. Workers whose digests differ did not get the same plan from the script.
  uint64_t digest = 0;
  bool lacks_store = false;  // The plan reads the store, and there is none. Nothing else is set.
  bool reads_store = false;
  std::vector<FileList> file_lists;  // The files that its patterns matched, with their sizes.
  uint32_t partitions = 1;
  std::vector<StageInfo> stages;
  std::vector<uint64_t> split_rows;  // An estimate for each task of stage 0.

  // For kTask.
  std::vector<Block> blocks;
  uint64_t rows_in = 0;
  double seconds = 0;
  std::string trace;  // As JSON, if the query is traced.
  // The session sets these: the worker from 1, the runs that the task took, and when the last
  // began, in seconds of the steady clock.
  uint32_t worker = 0;
  uint32_t attempts = 1;
  double started = 0;
  // Set by a conclusive probe, and by a task that has refuted one of its verdicts, which writes no
  // blocks and makes the query start again. Opaque to the coordinator.
  std::optional<std::string> verdicts;

  // For kPrepare and a conclusive probe: what to add if the query runs out of memory, or empty.
  std::string memory_advice;

  // For kExplain: the plan and the path that each callback takes, for people to read.
  std::string explanation;

  auto Fields() {
    return std::tie(failure, logs, logs_left_out, counts, notes, opened_files, digest, lacks_store,
                    reads_store, file_lists, partitions, stages, split_rows, blocks, rows_in,
                    seconds, trace, verdicts, memory_advice, explanation);
  }
};

// The worker's first argument is the most memory that it may use, in bytes. A second, `inspect` or
// `inspect-brk`, and a port make it wait for a debugger, and `batches` makes it speak batch.h. If
// memory runs out, it exits with this status, and running the task again would not help.
constexpr int kOutOfMemoryExitStatus = 86;

}  // namespace quern
