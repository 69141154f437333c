// Ctrl-C, SIGTERM and SIGHUP.
//
// A signal asks the command to stop. The command throws, its destructors clean up, and the program
// then dies of that signal, as shells expect. If the command is blocked and does not end within the
// grace period, or a second signal comes, scratch paths are removed and the program dies anyway.
#pragma once

#include <chrono>
#include <filesystem>
#include <stop_token>

namespace quern {

// Called once, before a command runs. It also ignores SIGPIPE.
void CatchInterrupts();

// Acts as if `signal` had come.
void Interrupt(int signal);

// The default is one second.
void SetInterruptGrace(std::chrono::milliseconds grace);

std::stop_token InterruptToken();

// Throws kCancelled once a signal has come. Any thread may call it, and it costs next to nothing.
void ThrowIfInterrupted();

// Ends the program by the signal that came, if one did.
void ExitIfInterrupted();

// Makes a new folder under $TMPDIR, for a ScratchPath.
std::filesystem::path MakeTemporaryFolder();

// A file or folder that is removed with this object, or when a signal ends the program.
class ScratchPath {
 public:
  explicit ScratchPath(std::filesystem::path path);
  ScratchPath(const ScratchPath&) = delete;
  ScratchPath& operator=(const ScratchPath&) = delete;
  ~ScratchPath();

  const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
};

}  // namespace quern
