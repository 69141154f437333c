#pragma once

#include <chrono>
#include <string>
#include <string_view>
#include <utility>

#include "exec/environment.h"

namespace quern {

// What a command writes to standard error. Counters go to the environment's, and other lines to
// this process's standard error. Those are held for a moment, so that a command that fails at once
// shows them in its error, and not again for each attempt.
class CommandReport {
 public:
  static constexpr std::chrono::milliseconds kHold{1000};

  CommandReport(std::string role, const TaskEnvironment& environment)
      : role_(std::move(role)), environment_(environment) {}

  // Whole lines.
  void Add(std::string_view lines);
  void PrintIfDue();
  void Print();

  // The last ordinary lines.
  std::string_view Tail() const;

 private:
  bool Count(std::string_view text);

  const std::string role_;
  const TaskEnvironment& environment_;
  std::string held_;
  std::chrono::steady_clock::time_point held_since_;
  std::string tail_;
};

}  // namespace quern
