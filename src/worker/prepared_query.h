#pragma once

#include <memory>
#include <optional>

#include "exec/extension.h"
#include "exec/program.h"
#include "script/session.h"
#include "worker/protocol.h"

namespace quern {

// One query in one worker: the script's context, its plan, and the stages compiled from it.
class PreparedQuery {
 public:
  // `host` and `extensions` outlive this. `memory` is all that the process may use.
  PreparedQuery(ScriptHost& host, const Extensions& extensions, QuerySpec spec,
                std::shared_ptr<const Snapshot> snapshot, uint64_t memory);

  // Each of these fills its part of the reply, or throws. Prepare comes first.
  void Prepare(Reply& reply);
  void Run(const Task& task, Reply& reply);
  void Explain(const Task& task, Reply& reply) const;

  // What the latest of them logged, even if it failed.
  Logs TakeLogs();

 private:
  // Members go in reverse order, and the later ones refer to the earlier.
  struct Compiled {
    std::unique_ptr<ScriptSession> session;
    std::optional<Context> context;
    std::optional<Program> program;
  };

  Plan Load(Compiled& compiled, const std::string& source, bool rewritten);
  void Compile(Compiled& compiled, uint32_t first_literal_stage);
  void OptimizeAndCompile();
  void LoadOptimized();
  // Moves what has been counted and noted so far into the reply.
  void Report(const Compiled& compiled, Reply& reply);
  std::string MemoryAdvice(const Verdicts& verdicts) const;

  ScriptHost& host_;
  const Extensions& extensions_;
  QuerySpec spec_;
  std::shared_ptr<const Snapshot> snapshot_;
  TaskEnvironment environment_;
  Plan plan_;
  Analysis analysis_;
  Logs top_level_logs_;
  Compiled main_;
  std::unique_ptr<Compiled> literal_;
};

}  // namespace quern
