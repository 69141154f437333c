// A folder that keeps a job's finished tasks, so that the job can go on after it is killed.
//
// `job` says which job it is. Each task has a file NAME.task with its reply, and checksums of
// its blocks. If any of that is cut short or damaged, the task runs again.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>

#include "base/file_system.h"
#include "query/executor.h"

namespace quern {

class Checkpoint {
 public:
  // Makes the folder and locks it. Throws kUsage if it holds anything else. Only the worker program
  // that wrote a block can read it, so `program` is part of the job.
  Checkpoint(const std::string& folder, const std::string& program);

  // A session that runs only the tasks that are not here, and saves them. Its Prepare throws
  // kBadInput if the folder is another job's.
  std::unique_ptr<Session> Wrap(std::unique_ptr<Session> session);

  // For when the job is done.
  void Remove();

 private:
  class SavingSession;

  struct Job {
    uint64_t program = 0;
    std::string script;
    std::string params;
    int64_t now = 0;
    uint64_t digest = 0;

    auto Fields() { return std::tie(program, script, params, now, digest); }
  };

  // Makes `spec` the job's, with its clock and its folder.
  void Adopt(QuerySpec& spec) const;
  // Starts the job, or checks that it is the one that was started.
  void Begin(const QuerySpec& spec, uint64_t digest);
  [[noreturn]] void Refuse(std::string_view change) const;

  void LoadTasks();
  void Save(const std::string& name, const Reply& reply) const;

  const std::string shown_;  // The folder as the user wrote it.
  std::string folder_;
  uint64_t program_;
  std::unique_ptr<FileLock> lock_;
  std::optional<Job> job_;
  std::map<std::string, Reply> saved_;  // By earlier runs.
};

}  // namespace quern
