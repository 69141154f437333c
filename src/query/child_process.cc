#include "query/child_process.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <utility>

#include "base/error.h"

namespace quern {

ChildProcess::Pipe::Pipe(bool parent_writes) {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) ThrowErrno("cannot make a pipe");
  parent = ends[parent_writes ? 1 : 0];
  child = ends[parent_writes ? 0 : 1];
  // Most replies then fit, so that the child goes on without waiting. A refusal only costs speed.
  fcntl(parent, F_SETPIPE_SZ, 1 << 20);
}

ChildProcess::Pipe::~Pipe() {
  if (parent >= 0) close(parent);
  if (child >= 0) close(child);
}

ChildProcess::ChildProcess(std::vector<std::string> arguments) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, requests_.child, STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&actions, replies_.child, STDOUT_FILENO);
  // In a process group of its own, the child does not get the terminal's Ctrl-C, which would look
  // like a crash to retry.
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);

  std::vector<char*> pointers(arguments.size() + 1);
  std::ranges::transform(arguments, pointers.begin(),
                         [](std::string& text) { return text.data(); });
  const int error =
      posix_spawn(&pid_, pointers[0], &actions, &attributes, pointers.data(), environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) {
    errno = error;
    ThrowErrno("cannot start " + arguments[0]);
  }
  close(std::exchange(requests_.child, -1));
  close(std::exchange(replies_.child, -1));
}

void ChildProcess::CloseInput() { close(std::exchange(requests_.parent, -1)); }

void ChildProcess::Kill() const {
  if (pid_ != 0) kill(pid_, SIGKILL);
}

int ChildProcess::Reap() {
  Kill();
  while (pid_ != 0 && waitpid(pid_, &status_, 0) < 0 && errno == EINTR) continue;
  pid_ = 0;
  return status_;
}

}  // namespace quern
