#include "query/worker_process.h"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <fstream>
#include <utility>

#include "worker/frame.h"

namespace quern {

WorkerProcess::Pipe::Pipe(bool parent_writes) {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) ThrowErrno("cannot make a pipe to a worker process");
  parent = ends[parent_writes ? 1 : 0];
  child = ends[parent_writes ? 0 : 1];
  // Most replies then fit, so that a worker goes on without waiting. A refusal only costs speed.
  fcntl(parent, F_SETPIPE_SZ, 1 << 20);
}

WorkerProcess::Pipe::~Pipe() {
  close(parent);
  if (child >= 0) close(child);
}

WorkerProcess::WorkerProcess(const std::string& program, uint64_t memory,
                             std::vector<std::string> more_arguments) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, requests_.child, STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&actions, replies_.child, STDOUT_FILENO);
  // In a process group of its own, a worker does not get the terminal's Ctrl-C, which would look
  // like a crash to retry.
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);

  std::string path = program;
  std::string limit = std::to_string(memory);
  std::vector<char*> arguments = {path.data(), limit.data()};
  for (std::string& argument : more_arguments) arguments.push_back(argument.data());
  arguments.push_back(nullptr);
  const int error =
      posix_spawn(&pid_, path.c_str(), &actions, &attributes, arguments.data(), environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) {
    errno = error;
    ThrowErrno("cannot start " + program);
  }
  close(std::exchange(requests_.child, -1));
  close(std::exchange(replies_.child, -1));
}

void WorkerProcess::Send(const Request& request, std::span<const Block* const> blocks) const {
  WriteRequest(requests_.parent, request, blocks);
}

std::optional<Reply> WorkerProcess::Receive() const { return ReadReply(replies_.parent); }

bool WorkerProcess::Alive() const {
  pollfd entry = {replies_.parent, POLLIN, 0};
  return poll(&entry, 1, 0) == 0;
}

uint64_t WorkerProcess::HeldMemory() const {
  uint64_t total = 0;
  uint64_t resident = 0;
  uint64_t of_files = 0;
  std::ifstream(fmt::format("/proc/{}/statm", pid_)) >> total >> resident >> of_files;
  return (resident - of_files) * sysconf(_SC_PAGESIZE);
}

void WorkerProcess::Kill() const {
  if (pid_ != 0) kill(pid_, SIGKILL);
}

int WorkerProcess::Reap() {
  Kill();
  while (pid_ != 0 && waitpid(pid_, &status_, 0) < 0 && errno == EINTR) continue;
  pid_ = 0;
  return status_;
}

}  // namespace quern
