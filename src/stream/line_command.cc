#include "stream/line_command.h"

#include <poll.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <chrono>
#include <thread>

#include "base/error.h"
#include "base/subprocess.h"

namespace quern {
namespace {

// Most programs read and write 4 KiB at a time, and waking for each costs more than its work does.
constexpr size_t kSmallExchange = 64 << 10;
constexpr std::chrono::microseconds kPause(200);

// Returns the number of bytes read, and closes the pipe at its end.
size_t ReadLines(Descriptor& pipe, LineBuffer& buffer, const TakeLines& take) {
  const std::span<char> space = buffer.Space();
  const ssize_t size = read(pipe.get(), space.data(), space.size());
  if (size < 0) ThrowErrno("cannot read from a command");
  if (size == 0) pipe.Reset();
  if (const std::string_view lines = buffer.Commit(size); !lines.empty()) take(lines);
  return size;
}

// Returns the number of bytes written, and closes the pipe if the command has stopped reading.
size_t WriteSome(Descriptor& pipe, std::string_view bytes) {
  const ssize_t size = write(pipe.get(), bytes.data(), bytes.size());
  if (size >= 0) return size;
  if (errno != EPIPE && errno != EAGAIN) ThrowErrno("cannot write to a command");
  if (errno == EPIPE) pipe.Reset();
  return 0;
}

[[noreturn]] void ThrowFailure(const LineCommand& command, int status, std::string_view tail) {
  std::string detail;
  if (!tail.empty()) {
    detail = fmt::format("\nThe end of its standard error:\n{}", tail);
  } else if (WIFEXITED(status) && WEXITSTATUS(status) == 1) {
    detail = "\nIf that only means that nothing matched, as for grep, append: || [ $? = 1 ]";
  }
  throw Error(ErrorCode::kIo, "{} {}: {}{}", command.role, DescribeEnding(status), command.text,
              detail);
}

}  // namespace

RunningCommand::RunningCommand(LineCommand command, const TaskEnvironment& environment,
                               TakeLines take)
    : command_(std::move(command)),
      take_(std::move(take)),
      report_(command_.role, environment),
      output_("the output of " + command_.role, environment.memory),
      errors_("the standard error of " + command_.role, environment.memory) {
  Check(!environment.allowed_folders, "only a script from the command line runs commands");
  if (!command_.text.empty()) process_.emplace(command_.text, command_.variables);
}

bool RunningCommand::Write(std::string_view lines) {
  if (!process_) {
    take_(lines);
    return true;
  }
  while (!lines.empty() && process_->input.open()) Exchange(*process_, lines);
  return process_->input.open();
}

void RunningCommand::Finish() {
  if (!process_) return;
  process_->input.Reset();
  std::string_view nothing;
  while (process_->output.open() || process_->errors.open()) Exchange(*process_, nothing);
  if (const int status = process_->Wait(); status != 0) {
    ThrowFailure(command_, status, report_.Tail());
  }
  report_.Print();
}

void RunningCommand::Exchange(ShellProcess& process, std::string_view& lines) {
  if (std::exchange(pause_, false)) std::this_thread::sleep_for(kPause);
  std::array<pollfd, 3> ready = {{{process.input.get(), POLLOUT},
                                  {process.output.get(), POLLIN},
                                  {process.errors.get(), POLLIN}}};
  if (poll(ready.data(), ready.size(), CommandReport::kHold.count()) < 0 && errno != EINTR) {
    ThrowErrno("cannot wait for a command");
  }
  size_t moved = ready[0].revents != 0 ? WriteSome(process.input, lines) : 0;
  lines.remove_prefix(moved);
  const bool all_written = moved > 0 && lines.empty();
  if (ready[1].revents != 0) moved += ReadLines(process.output, output_, take_);
  if (ready[2].revents != 0) {
    moved +=
        ReadLines(process.errors, errors_, [this](std::string_view text) { report_.Add(text); });
  }
  report_.PrintIfDue();
  pause_ = moved > 0 && moved < kSmallExchange && !all_written;
}

}  // namespace quern
