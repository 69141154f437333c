#include "base/subprocess.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <string_view>

#include "base/error.h"

namespace quern {
namespace {

// With a null at the end.
std::vector<char*> Pointers(std::vector<std::string>& texts) {
  std::vector<char*> pointers(texts.size() + 1);
  std::ranges::transform(texts, pointers.begin(), [](std::string& text) { return text.data(); });
  return pointers;
}

std::vector<char*> Environment(std::vector<std::string>& variables) {
  std::vector<char*> entries = Pointers(variables);
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    const auto replaces = [name = text.substr(0, text.find('=') + 1)](const std::string& variable) {
      return variable.starts_with(name);
    };
    if (std::ranges::none_of(variables, replaces)) entries.insert(entries.end() - 1, *entry);
  }
  return entries;
}

}  // namespace

void OpenPipe(Descriptor& reading, Descriptor& writing) {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) ThrowErrno("cannot make a pipe");
  reading.Reset(ends[0]);
  writing.Reset(ends[1]);
}

void WidenPipe(const Descriptor& end) { fcntl(end.get(), F_SETPIPE_SZ, 1 << 20); }

pid_t Spawn(std::vector<std::string> arguments, const std::array<Descriptor, 3>& streams,
            pid_t group, std::vector<std::string> variables) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (int i = 0; i < 3; ++i) {
    if (streams[i].open()) posix_spawn_file_actions_adddup2(&actions, streams[i].get(), i);
  }
  // Quern ignores SIGPIPE, on which pipelines such as `yes | head` rely.
  sigset_t usual;
  sigfillset(&usual);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGDEF);
  posix_spawnattr_setpgroup(&attributes, group);
  posix_spawnattr_setsigdefault(&attributes, &usual);

  pid_t pid = 0;
  const int error = posix_spawn(&pid, arguments[0].c_str(), &actions, &attributes,
                                Pointers(arguments).data(), Environment(variables).data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  errno = error;
  if (error != 0) ThrowErrno("cannot start " + arguments[0]);
  return pid;
}

int Reap(pid_t& pid) {
  int status = 0;
  if (pid != 0) TEMP_FAILURE_RETRY(waitpid(pid, &status, 0));
  pid = 0;
  return status;
}

std::string DescribeEnding(int status) {
  if (!WIFSIGNALED(status)) return fmt::format("exited with status {}", WEXITSTATUS(status));
  return fmt::format("was killed by signal {} ({})", WTERMSIG(status), strsignal(WTERMSIG(status)));
}

}  // namespace quern
