#pragma once

#include <memory>
#include <optional>

#include "exec/program.h"
#include "script/session.h"
#include "worker/protocol.h"

namespace quern {

// One query in one worker: the script's context, its plan, and the stages compiled from it.
class PreparedQuery {
 public:
  // `host` outlives this.
  PreparedQuery(ScriptHost& host, QuerySpec spec, std::shared_ptr<const Snapshot> snapshot)
      : host_(host), spec_(std::move(spec)), snapshot_(std::move(snapshot)) {}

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
  void Optimize();
  std::string MemoryAdvice(const Verdicts& verdicts) const;

  ScriptHost& host_;
  QuerySpec spec_;
  std::shared_ptr<const Snapshot> snapshot_;
  Plan plan_;
  Analysis analysis_;
  Logs top_level_logs_;
  Compiled main_;
  std::unique_ptr<Compiled> literal_;
};

}  // namespace quern
