// What a query needs from whatever runs its tasks: local processes, or a cluster.
#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "worker/protocol.h"

namespace quern {

// A task whose blocks are borrowed, since several tasks may read one block.
struct TaskOrder {
  Task task;
  std::vector<const Block*> blocks;
  // If set, it is told of the task's success at once, even before the reply's turn.
  std::function<void(const Reply&)> finished;
};

// The workers of one query, used by one thread. Destroying it abandons all unfinished work.
//
// What goes wrong in the script or its data is a Reply::failure. A worker that is lost is replaced,
// and its work is done again; only what makes that hopeless is thrown.
class Session {
 public:
  virtual ~Session() = default;

  // One worker's reply. This comes first, and may come again with another spec.
  virtual Reply Prepare(const QuerySpec& spec) = 0;

  // Runs the tasks in parallel and hands their replies to `take` in order, until it returns false.
  // Replies that wait for their turn take bounded memory. `take` must not call the session.
  virtual void Run(std::span<const TaskOrder> orders, const std::function<bool(Reply)>& take) = 0;

  virtual Reply Explain(const std::string& verdicts) = 0;
};

class Executor {
 public:
  virtual ~Executor() = default;

  // Any thread may call this. The session calls `heartbeat` many times a second while it waits, and
  // lets its exceptions through, which is how a query is cancelled.
  virtual std::unique_ptr<Session> Open(std::function<void()> heartbeat) = 0;
};

}  // namespace quern
