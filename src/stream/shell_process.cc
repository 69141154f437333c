#include "stream/shell_process.h"

#include <fcntl.h>

#include <csignal>
#include <utility>

#include "base/subprocess.h"

namespace quern {
namespace {

constexpr const char* kLeader =
    "exec >/dev/null 2>&1; trap '' HUP INT TERM; read -r line; kill -KILL 0";

}  // namespace

ShellProcess::Group::~Group() {
  if (leader != 0) kill(-leader, SIGKILL);
  if (shell != 0) kill(shell, SIGKILL);  // It may have left the group.
  Reap(shell);
  Reap(leader);
}

ShellProcess::ShellProcess(const std::string& command, std::vector<std::string> variables) {
  std::array<Descriptor, 3> theirs;
  OpenPipe(theirs[0], group_.lifeline);
  group_.leader = Spawn({"/bin/sh", "-c", kLeader}, theirs);

  OpenPipe(theirs[0], input);
  OpenPipe(output, theirs[1]);
  OpenPipe(errors, theirs[2]);
  fcntl(input.get(), F_SETFL, O_NONBLOCK);
  WidenPipe(input);
  WidenPipe(output);
  group_.shell =
      Spawn({"/bin/sh", "-c", command, "sh"}, theirs, group_.leader, std::move(variables));
}

int ShellProcess::Wait() { return Reap(group_.shell); }

}  // namespace quern
