#pragma once

#include <sys/types.h>

#include <string>
#include <vector>

#include "base/descriptor.h"

namespace quern {

// A running program, with pipes to its standard input and output. Destroying this kills it.
class ChildProcess {
 public:
  // The first argument is the program's path. Returns without waiting for it to load.
  explicit ChildProcess(std::vector<std::string> arguments);
  ChildProcess(const ChildProcess&) = delete;
  ChildProcess& operator=(const ChildProcess&) = delete;
  ~ChildProcess() { Reap(); }

  int request_descriptor() const { return requests_.get(); }
  // Polls as readable once a reply has begun, or the program has ended.
  int reply_descriptor() const { return replies_.get(); }
  void CloseInput() { requests_.Reset(); }

  void Kill() const;
  // Kills the program unless it is dead, and returns its status as waitpid gives it.
  int Reap();

 protected:
  pid_t pid() const { return pid_; }

 private:
  Descriptor requests_;
  Descriptor replies_;
  pid_t pid_ = 0;  // 0 once reaped.
};

}  // namespace quern
