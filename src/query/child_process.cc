#include "query/child_process.h"

#include <csignal>
#include <utility>

#include "base/subprocess.h"

namespace quern {

ChildProcess::ChildProcess(std::vector<std::string> arguments) {
  std::array<Descriptor, 3> theirs;
  OpenPipe(theirs[0], requests_);
  OpenPipe(replies_, theirs[1]);
  WidenPipe(requests_);
  WidenPipe(replies_);
  // In a process group of its own, the child does not get the terminal's Ctrl-C, which would look
  // like a crash to retry.
  pid_ = Spawn(std::move(arguments), theirs);
}

void ChildProcess::Kill() const {
  if (pid_ != 0) kill(pid_, SIGKILL);
}

int ChildProcess::Reap() {
  Kill();
  return quern::Reap(pid_);
}

}  // namespace quern
