#pragma once

#include <sys/types.h>

#include <string>
#include <vector>

#include "base/descriptor.h"

namespace quern {

// A command under `sh -c`, with pipes to its three streams. It runs in a process group of its own,
// which is killed when this object ends, or when this process does, however that comes about.
class ShellProcess {
 public:
  // `variables` are NAME=VALUE, and go on top of this process's environment.
  ShellProcess(const std::string& command, std::vector<std::string> variables);

  // Waits for the shell to end, and returns its status as waitpid gives it.
  int Wait();

  Descriptor input;  // Writing to it never blocks.
  Descriptor output;
  Descriptor errors;

 private:
  // The group's leader is a shell that waits for its input to close, and then kills the group. Only
  // this process holds the other end.
  struct Group {
    ~Group();

    Descriptor lifeline;
    pid_t leader = 0;
    pid_t shell = 0;
  };

  Group group_;
};

}  // namespace quern
