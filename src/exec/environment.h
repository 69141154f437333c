#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "store/snapshot.h"

namespace quern {

// What a query's tasks may use, and what they report beside their blocks.
struct TaskEnvironment {
  // The store, which is an empty one for a query over files if there is none.
  const Snapshot* snapshot = nullptr;

  // Unset for a script from the command line, which may read any file and run programs. Otherwise
  // the only folders that it may read, with links resolved.
  std::optional<std::vector<std::string>> allowed_folders;
  // What the operators of one task may hold, in bytes. Beyond it they write blocks or spill.
  uint64_t memory = 0;
  // For spill files, which are opened with no name.
  std::string temporary_folder;
  // For the files of blocks. It is the query's own, and is made when it is first needed.
  std::string block_folder;

  // 0 picks the usual sizes. Tests make these tiny.
  uint32_t batch_rows = 0;
  uint64_t split_rows = 0;
  uint64_t page_rows = 0;
  bool always_spill = false;  // Act as if memory were full.

  uint32_t rows_per_batch() const { return batch_rows != 0 ? batch_rows : Scan().batch_rows; }

  // What each list of patterns has matched, encoded. A query sees files as it first found them.
  mutable std::map<std::string, std::string> file_lists;

  // These belong to the running task, and count once however often it runs.
  mutable std::map<std::string, double> counters;
  // Lines for standard error, such as a threshold that was chosen. The run prints each text once.
  mutable std::vector<std::string> notes;
  // Files that it read beside its source's. A checkpoint is refused if one has changed.
  mutable std::set<std::string> opened_files;
};

}  // namespace quern
