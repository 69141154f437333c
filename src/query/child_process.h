#pragma once

#include <sys/types.h>

#include <string>
#include <vector>

namespace quern {

// A running program, with pipes to its standard input and output. Destroying this kills it.
class ChildProcess {
 public:
  // The first argument is the program's path. Returns without waiting for it to load.
  explicit ChildProcess(std::vector<std::string> arguments);
  ChildProcess(const ChildProcess&) = delete;
  ChildProcess& operator=(const ChildProcess&) = delete;
  ~ChildProcess() { Reap(); }

  int request_descriptor() const { return requests_.parent; }
  // Polls as readable once a reply has begun, or the program has ended.
  int reply_descriptor() const { return replies_.parent; }
  void CloseInput();

  void Kill() const;
  // Kills the program unless it is dead, and returns its status as waitpid gives it.
  int Reap();

 protected:
  pid_t pid() const { return pid_; }

 private:
  struct Pipe {
    explicit Pipe(bool parent_writes);
    Pipe(const Pipe&) = delete;
    Pipe& operator=(const Pipe&) = delete;
    ~Pipe();

    int parent = -1;
    int child = -1;
  };

  Pipe requests_{/*parent_writes=*/true};
  Pipe replies_{/*parent_writes=*/false};
  pid_t pid_ = 0;  // 0 once reaped.
  int status_ = 0;
};

}  // namespace quern
