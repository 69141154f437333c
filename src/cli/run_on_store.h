#pragma once

#include <string>

#include "cli/command.h"
#include "cli/job_runner.h"
#include "cli/script_input.h"

namespace quern {

// All of `quern run` but --data, which run_command.cc adds.
class RunOnStore : public Command {
 public:
  void Declare(Flags& flags) override;
  void Run() override;

 protected:
  // Called once the workers are starting and the flags have been checked.
  virtual std::string PrepareStore() { return store_; }

  ScriptInput script_;
  JobRunner job_;

 private:
  std::string store_;
};

}  // namespace quern
