#include "stream/shell_process.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <span>
#include <string_view>
#include <utility>

#include "base/error.h"

namespace quern {
namespace {

void OpenPipe(Descriptor& reading, Descriptor& writing) {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) ThrowErrno("cannot make a pipe to a command");
  reading.Reset(ends[0]);
  writing.Reset(ends[1]);
}

std::vector<char*> Environment(std::vector<std::string>& variables) {
  std::vector<char*> entries;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    const auto replaces = [name = text.substr(0, text.find('=') + 1)](const std::string& variable) {
      return variable.starts_with(name);
    };
    if (std::ranges::none_of(variables, replaces)) entries.push_back(*entry);
  }
  for (std::string& variable : variables) entries.push_back(variable.data());
  entries.push_back(nullptr);
  return entries;
}

// A `group` of 0 starts a new one.
pid_t Spawn(std::string command, std::span<const Descriptor, 3> streams, pid_t group,
            std::vector<std::string> variables) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (int i = 0; i < 3; ++i) {
    if (streams[i].open()) {
      posix_spawn_file_actions_adddup2(&actions, streams[i].get(), i);
    } else {
      posix_spawn_file_actions_addopen(&actions, i, "/dev/null", O_RDWR, 0);
    }
  }
  // A worker ignores SIGPIPE, on which pipelines such as `yes | head` rely.
  sigset_t usual;
  sigfillset(&usual);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGDEF);
  posix_spawnattr_setpgroup(&attributes, group);
  posix_spawnattr_setsigdefault(&attributes, &usual);

  std::string name = "sh";
  std::string flag = "-c";
  const std::array<char*, 4> arguments = {name.data(), flag.data(), command.data(), nullptr};
  pid_t pid = 0;
  const int error = posix_spawn(&pid, "/bin/sh", &actions, &attributes, arguments.data(),
                                Environment(variables).data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  errno = error;
  if (error != 0) ThrowErrno("cannot start /bin/sh");
  return pid;
}

int Reap(pid_t& pid) {
  int status = 0;
  while (pid != 0 && waitpid(pid, &status, 0) < 0 && errno == EINTR) continue;
  pid = 0;
  return status;
}

}  // namespace

void Descriptor::Reset(int descriptor) {
  if (open()) close(descriptor_);
  descriptor_ = descriptor;
}

ShellProcess::Group::~Group() {
  if (leader != 0) kill(-leader, SIGKILL);
  if (shell != 0) kill(shell, SIGKILL);  // It may have left the group.
  Reap(shell);
  Reap(leader);
}

ShellProcess::ShellProcess(const std::string& command, std::vector<std::string> variables) {
  std::array<Descriptor, 3> theirs;
  OpenPipe(theirs[0], group_.lifeline);
  group_.leader = Spawn("trap '' HUP INT TERM; read -r line; kill -KILL 0", theirs, 0, {});

  OpenPipe(theirs[0], input);
  OpenPipe(output, theirs[1]);
  OpenPipe(errors, theirs[2]);
  fcntl(input.get(), F_SETFL, O_NONBLOCK);
  // Larger pipes mean fewer switches between processes. A refusal only costs speed.
  for (const int end : {input.get(), output.get()}) fcntl(end, F_SETPIPE_SZ, 1 << 20);
  group_.shell = Spawn(command, theirs, group_.leader, std::move(variables));
}

int ShellProcess::Wait() { return Reap(group_.shell); }

}  // namespace quern
