#pragma once

#include <optional>
#include <string>

#include "cli/command.h"
#include "cli/output_file.h"
#include "cli/resource_flags.h"
#include "cli/script_input.h"
#include "formats/result_writer.h"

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
  ResourceFlags resources_;

 private:
  ResultFormat Format(const OutputFile& output) const;

  std::string store_;
  std::optional<ResultFormat> format_;
  std::string output_path_ = "-";
  std::optional<std::string> stats_path_;
  bool explain_ = false;
  bool no_optimize_ = false;
};

}  // namespace quern
