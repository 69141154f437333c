#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <exception>
#include <string>

#include "base/process.h"
#include "worker/worker.h"

int main(int argc, char** argv) {
  if (argc < 2 || argc > 4 || isatty(STDIN_FILENO) != 0) {
    std::fputs("quern-worker is started by quern, and is not for running by hand.\n", stderr);
    return 2;
  }
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);  // A write past `ulimit -f` then fails as on a full disk.
  quern::ReuseFreedMemory();
  try {
    if (argc == 3) quern::ServeSpark(std::stoull(argv[1]));
    std::optional<quern::DebuggerPort> debugger;
    if (argc == 4)
      debugger = {static_cast<uint16_t>(std::stoi(argv[3])), argv[2] == std::string("inspect-brk")};
    quern::ServeRequests(std::stoull(argv[1]), debugger);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "quern-worker: %s\n", error.what());
    return 1;
  }
}
