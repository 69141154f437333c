#include "cli/interrupt.h"

#include <semaphore.h>

#include <atomic>
#include <csignal>
#include <cstdlib>
#include <ctime>
#include <mutex>
#include <set>
#include <thread>
#include <utility>

#include "base/error.h"
#include "base/process.h"

namespace quern {
namespace {

struct State {
  std::atomic<int> signal = 0;
  sem_t signals{};  // Posting one is among the few things that a handler may do.
  std::atomic<std::chrono::milliseconds> grace{std::chrono::seconds(1)};
  std::stop_source stop;
  std::mutex mutex;
  std::set<std::filesystem::path> scratch;
};

// Never destroyed, since the watching thread outlives main().
State& state = *new State;

void Remove(const std::filesystem::path& path) {
  std::error_code ignored;
  std::filesystem::remove_all(path, ignored);
}

void Watch() {
  while (sem_wait(&state.signals) != 0) continue;
  state.stop.request_stop();
  const std::chrono::nanoseconds end =
      (std::chrono::system_clock::now() + state.grace.load()).time_since_epoch();
  const timespec deadline = {end.count() / std::nano::den, end.count() % std::nano::den};
  sem_timedwait(&state.signals, &deadline);
  ExitIfInterrupted();
}

}  // namespace

void Interrupt(int signal) {
  state.signal = signal;
  sem_post(&state.signals);
}

void CatchInterrupts() {
  sem_init(&state.signals, 0, 0);
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGINT, Interrupt);
  std::signal(SIGTERM, Interrupt);
  if (std::signal(SIGHUP, Interrupt) == SIG_IGN) std::signal(SIGHUP, SIG_IGN);  // Under nohup.
  std::thread(Watch).detach();
}

void SetInterruptGrace(std::chrono::milliseconds grace) { state.grace = grace; }

std::stop_token InterruptToken() { return state.stop.get_token(); }

void ThrowIfInterrupted() {
  if (state.signal != 0) throw Error(ErrorCode::kCancelled, "interrupted");
}

void ExitIfInterrupted() {
  const int signal = state.signal;
  if (signal == 0) return;
  const std::scoped_lock lock(state.mutex);
  for (const auto& path : state.scratch) Remove(path);
  std::signal(signal, SIG_DFL);
  std::raise(signal);
  std::_Exit(128 + signal);  // The first process of a container cannot signal itself.
}

std::filesystem::path MakeTemporaryFolder() {
  std::string name = TemporaryFolder() + "/quern-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) ThrowErrno("cannot make a temporary folder " + name);
  return name;
}

ScratchPath::ScratchPath(std::filesystem::path path) : path_(std::move(path)) {
  const std::scoped_lock lock(state.mutex);
  state.scratch.insert(path_);
}

ScratchPath::~ScratchPath() {
  const std::scoped_lock lock(state.mutex);
  Remove(path_);
  state.scratch.erase(path_);
}

}  // namespace quern
