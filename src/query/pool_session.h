#pragma once

#include <chrono>
#include <deque>
#include <map>
#include <optional>
#include <set>

#include "query/worker_pool.h"

namespace quern {

// One query's use of a WorkerPool. The calling thread does all the talking, in a poll loop.
class PoolSession : public Session {
 public:
  PoolSession(WorkerPool& pool, std::function<void()> heartbeat)
      : pool_(pool), heartbeat_(std::move(heartbeat)) {}
  ~PoolSession() override;

  Reply Prepare(const QuerySpec& spec) override;
  void Run(std::span<const TaskOrder> orders, const std::function<bool(Reply)>& take) override {
    RunAs(Request::Kind::kTask, orders, take);
  }
  Reply Explain(const std::string& verdicts) override;

 private:
  // A leased worker, and the replies that it owes.
  struct Seat {
    std::unique_ptr<WorkerProcess> worker;
    bool preparing = false;
    bool told_files = false;
    int deaths_while_preparing = 0;
    std::deque<size_t> tasks;

    bool busy() const { return preparing || !tasks.empty(); }
  };

  // The state of one call of Run. Tasks are positions in `orders`.
  struct Round {
    Request::Kind kind = Request::Kind::kTask;
    std::span<const TaskOrder> orders;
    std::set<size_t> unsent;
    std::map<size_t, int> deaths;
    std::map<size_t, int> failures;
    std::map<size_t, Reply> replies;  // Those that wait for their turn.
    uint64_t reply_bytes = 0;
    size_t turn = 0;
  };

  void RunAs(Request::Kind kind, std::span<const TaskOrder> orders,
             const std::function<bool(Reply)>& take);
  void FillSeats();
  void BeginPrepare(Seat& seat) const;
  void Dispatch();
  bool MaySend(const Seat& seat, size_t task) const;

  std::vector<Seat*> Poll(std::chrono::milliseconds timeout);
  void Await();
  void OnPrepared(Seat& seat, Reply reply);
  void OnReply(size_t task, Reply reply);
  void OnDeath(Seat& seat);

  bool ReadyForNextQuery();
  void Abandon();
  void Discard(Seat& seat);
  void DropLostSeats();

  WorkerPool& pool_;
  const std::function<void()> heartbeat_;
  std::vector<Seat> seats_;
  Request prepare_;
  std::optional<Reply> prepared_;  // The first reply to `prepare_`.
  Round round_;
};

}  // namespace quern
