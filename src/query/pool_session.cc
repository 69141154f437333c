#include "query/pool_session.h"

#include <poll.h>
#include <sys/wait.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <utility>

#include "base/subprocess.h"
#include "query/steady_seconds.h"

namespace quern {
namespace {

using std::chrono::milliseconds;

// A reply ends a wait at once, so this bounds only how late a cancellation is noticed.
constexpr milliseconds kHeartbeat(20);
// Unwanted work may go on for about as long as it takes to replace its worker.
constexpr milliseconds kAbandonAfter(40);
constexpr int kMaxDeaths = 4;
constexpr int kMaxFailures = 3;
constexpr uint64_t kMaxWaitingBytes = 16 << 20;

// Bytes in files count for little, but a slow reader of the result must not fill the disk.
uint64_t BlockBytes(const Reply& reply) {
  uint64_t bytes = 0;
  for (const Block& block : reply.blocks) bytes += block.bytes.size() + (block.size / 64);
  return bytes;
}

Error RepeatedDeath(std::string_view work, int status) {
  const bool killed = WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL;
  return Error(ErrorCode::kInternal, "a worker process died {} times while {}. The last one {}{}",
               kMaxDeaths, work, DescribeEnding(status),
               killed ? "; the machine may be out of memory" : "");
}

}  // namespace

PoolSession::~PoolSession() {
  if (!pool_.options().keep_warm || !ReadyForNextQuery()) {
    // They then die side by side, and not each in turn as it is reaped.
    for (const Seat& seat : seats_) seat.worker->Kill();
    for (Seat& seat : seats_) seat.worker.reset();
  }
  for (Seat& seat : seats_) pool_.Return(std::move(seat.worker));
}

bool PoolSession::ReadyForNextQuery() {
  try {
    Abandon();
    for (const Seat& seat : seats_) seat.worker->Send({.kind = Request::Kind::kFinish});
    return true;
  } catch (const std::exception&) {
    DropLostSeats();
    return false;
  }
}

Reply PoolSession::Prepare(const QuerySpec& spec) {
  Abandon();
  prepare_.query = spec;
  prepared_.reset();
  for (Seat& seat : seats_) BeginPrepare(seat);
  FillSeats();
  while (!prepared_) Await();
  return *prepared_;
}

Reply PoolSession::Explain(const std::string& verdicts) {
  const TaskOrder order = {.task = {.verdicts = verdicts}};
  Reply explanation;
  RunAs(Request::Kind::kExplain, {&order, 1}, [&](Reply reply) {
    explanation = std::move(reply);
    return true;
  });
  return explanation;
}

void PoolSession::RunAs(Request::Kind kind, std::span<const TaskOrder> orders,
                        const std::function<bool(Reply)>& take) {
  if (std::ranges::any_of(seats_, [](const Seat& seat) { return !seat.tasks.empty(); })) Abandon();
  round_ = {.kind = kind, .orders = orders};
  for (size_t task = 0; task < orders.size(); ++task) round_.unsent.insert(task);
  while (round_.turn < orders.size()) {
    // Workers get their next tasks first, since `take` may be slow.
    Dispatch();
    auto next = round_.replies.extract(round_.turn);
    if (next.empty()) {
      Await();
      continue;
    }
    ++round_.turn;
    round_.reply_bytes -= BlockBytes(next.mapped());
    if (!take(std::move(next.mapped()))) return;
  }
}

void PoolSession::FillSeats() {
  while (seats_.size() < pool_.options().width) {
    std::unique_ptr<WorkerProcess> worker = pool_.Lease(/*first=*/seats_.empty());
    if (!worker) return;
    BeginPrepare(seats_.emplace_back(std::move(worker)));
  }
}

void PoolSession::BeginPrepare(Seat& seat) const {
  seat.preparing = true;
  seat.told_files = !prepare_.query.file_lists.empty();
  seat.worker->Send(prepare_);
}

void PoolSession::Dispatch() {
  if (!round_.unsent.empty()) FillSeats();
  for (const size_t depth : {0, 1}) {
    for (Seat& seat : seats_) {
      if (round_.unsent.empty()) return;
      const size_t task = *round_.unsent.begin();
      if (seat.tasks.size() != depth || !MaySend(seat, task)) continue;
      round_.unsent.erase(task);
      seat.tasks.push_back(task);
      const TaskOrder& order = round_.orders[task];
      seat.worker->Send({.kind = round_.kind, .task = order.task}, order.blocks);
    }
  }
}

bool PoolSession::MaySend(const Seat& seat, size_t task) const {
  if (seat.preparing) return false;
  if (task != round_.turn && round_.reply_bytes > kMaxWaitingBytes) return false;
  if (seat.tasks.empty()) return true;
  // A second task in the pipe saves the worker a round trip. It must be small, or the write would
  // block. The last few are held back for whichever worker is free first.
  const TaskOrder& order = round_.orders[task];
  return order.blocks.empty() && !order.task.probe && round_.unsent.size() > seats_.size();
}

std::vector<PoolSession::Seat*> PoolSession::Poll(milliseconds timeout) {
  std::vector<pollfd> entries;
  entries.reserve(seats_.size());
  for (const Seat& seat : seats_) {
    entries.push_back({seat.busy() ? seat.worker->reply_descriptor() : -1, POLLIN, 0});
  }
  if (poll(entries.data(), entries.size(), static_cast<int>(timeout.count())) < 0 &&
      errno != EINTR) {
    ThrowErrno("cannot wait for worker processes");
  }
  std::vector<Seat*> ready;
  for (size_t i = 0; i < entries.size(); ++i) {
    if (entries[i].revents != 0) ready.push_back(&seats_[i]);
  }
  return ready;
}

void PoolSession::Await() {
  heartbeat_();
  for (Seat* seat : Poll(kHeartbeat)) {
    std::optional<Reply> reply = seat->worker->Receive();
    if (!reply) {
      OnDeath(*seat);
    } else if (seat->preparing) {
      OnPrepared(*seat, std::move(*reply));
    } else {
      reply->worker = static_cast<uint32_t>(seat - seats_.data()) + 1;
      OnReply(seat->tasks.front(), std::move(*reply));
      seat->tasks.pop_front();
    }
  }
}

// What the operating system or another program refused once, it may allow the next time.
void PoolSession::OnReply(size_t task, Reply reply) {
  if (reply.failure && reply.failure->code == ErrorCode::kIo &&
      ++round_.failures[task] < kMaxFailures) {
    round_.unsent.insert(task);
    return;
  }
  reply.attempts = 1 + round_.deaths[task] + round_.failures[task];
  reply.started = SteadySeconds() - reply.seconds;
  if (!reply.failure && round_.orders[task].finished) round_.orders[task].finished(reply);
  round_.reply_bytes += BlockBytes(reply);
  round_.replies.emplace(task, std::move(reply));
}

void PoolSession::OnPrepared(Seat& seat, Reply reply) {
  seat.preparing = false;
  seat.deaths_while_preparing = 0;
  if (!prepared_) {
    prepared_ = std::move(reply);
    return;
  }
  if (prepared_->failure || (!reply.failure && reply.digest == prepared_->digest)) return;
  if (reply.failure && reply.failure->code != ErrorCode::kScript) {
    throw Error(reply.failure->code, "{}", reply.failure->message);
  }
  if (reply.file_lists != prepared_->file_lists && !seat.told_files) {
    // A log may have grown between the two. The first worker's list of files stands.
    prepare_.query.file_lists = prepared_->file_lists;
    BeginPrepare(seat);
  } else {
    throw Error(ErrorCode::kScript,
                "main() is not deterministic, or its files are changing: it built different "
                "queries on different workers");
  }
}

void PoolSession::OnDeath(Seat& seat) {
  const int status = seat.worker->Reap();
  if (WIFEXITED(status) && WEXITSTATUS(status) == kOutOfMemoryExitStatus) {
    throw OutOfMemoryError(pool_.options().worker_memory);
  }
  if (seat.preparing) {
    if (++seat.deaths_while_preparing == kMaxDeaths) throw RepeatedDeath("running main()", status);
  } else if (++round_.deaths[seat.tasks.front()] == kMaxDeaths) {
    const Task& task = round_.orders[seat.tasks.front()].task;
    throw RepeatedDeath(fmt::format("running task {} of stage {}", task.index + 1, task.stage + 1),
                        status);
  }
  round_.unsent.insert(seat.tasks.begin(), seat.tasks.end());
  seat.tasks.clear();
  seat.worker = pool_.Lease(/*first=*/true);
  pool_.Return(nullptr);
  BeginPrepare(seat);
}

// Leaves only seats that owe no reply.
void PoolSession::Abandon() {
  const auto end = std::chrono::steady_clock::now() + kAbandonAfter;
  while (std::ranges::any_of(seats_, &Seat::busy)) {
    const auto left = std::chrono::ceil<milliseconds>(end - std::chrono::steady_clock::now());
    if (left <= milliseconds(0)) break;
    for (Seat* seat : Poll(left)) Discard(*seat);
    DropLostSeats();
  }
  for (Seat& seat : seats_) {
    if (seat.busy()) seat.worker.reset();
  }
  DropLostSeats();
}

void PoolSession::Discard(Seat& seat) {
  if (!seat.worker->Receive()) {
    seat.worker.reset();
  } else if (!std::exchange(seat.preparing, false)) {
    seat.tasks.pop_front();
  }
}

void PoolSession::DropLostSeats() {
  const size_t lost = std::erase_if(seats_, [](const Seat& seat) { return !seat.worker; });
  for (size_t i = 0; i < lost; ++i) pool_.Return(nullptr);
}

}  // namespace quern
