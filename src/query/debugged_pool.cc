#include "query/debugged_pool.h"

namespace quern {
namespace {

class DebuggedSession : public Session {
 public:
  DebuggedSession(std::unique_ptr<Session> debugged, std::unique_ptr<Session> probing)
      : debugged_(std::move(debugged)), probing_(std::move(probing)) {}

  Reply Prepare(const QuerySpec& spec) override {
    Reply reply = debugged_->Prepare(spec);
    if (!reply.failure) probing_->Prepare(spec);
    return reply;
  }

  void Run(std::span<const TaskOrder> orders, const std::function<bool(Reply)>& take) override {
    (!orders.empty() && orders[0].task.probe ? probing_ : debugged_)->Run(orders, take);
  }

  Reply Explain(const std::string& verdicts) override { return debugged_->Explain(verdicts); }

 private:
  std::unique_ptr<Session> debugged_;
  std::unique_ptr<Session> probing_;
};

}  // namespace

DebuggedPool::DebuggedPool(WorkerPool& others, uint16_t port, bool pause)
    : others_(others),
      debugged_({.width = 1,
                 .more_arguments = {pause ? "inspect-brk" : "inspect", std::to_string(port)}}) {}

std::unique_ptr<Session> DebuggedPool::Open(std::function<void()> heartbeat) {
  return std::make_unique<DebuggedSession>(debugged_.Open(heartbeat), others_.Open(heartbeat));
}

}  // namespace quern
