// Runs a mapper, a combiner or a reducer, by Hadoop Streaming's protocol.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "exec/environment.h"
#include "stream/command_report.h"
#include "stream/line_buffer.h"
#include "stream/shell_process.h"

namespace quern {

struct LineCommand {
  std::string text;                    // For `sh -c`. With none, lines pass through as they are.
  std::string role;                    // For messages, such as "the mapper of logs/a.txt".
  std::vector<std::string> variables;  // NAME=VALUE.
};

using TakeLines = std::function<void(std::string_view)>;

// The command is killed with this object.
class RunningCommand {
 public:
  // `take` gets the output, some whole lines at a time, during Write and Finish.
  RunningCommand(LineCommand command, const TaskEnvironment& environment, TakeLines take);

  // Takes whole lines. Returns false once the command has stopped reading, as `head` does.
  bool Write(std::string_view lines);
  // Ends the input, and waits for the command. Throws kIo if it failed.
  void Finish();

 private:
  // Waits until one of the three pipes is ready, and serves those that are.
  void Exchange(ShellProcess& process, std::string_view& lines);

  const LineCommand command_;
  const TakeLines take_;
  CommandReport report_;
  LineBuffer output_;
  LineBuffer errors_;
  std::optional<ShellProcess> process_;
  bool pause_ = false;
};

}  // namespace quern
