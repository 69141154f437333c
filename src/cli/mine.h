#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/value.h"
#include "cli/command.h"
#include "cli/job_runner.h"

namespace quern {

// `quern mine`, which runs a one-line script. Both programs have it: see main.cc.
class MineCommand : public Command {
 public:
  static bool Add() { return AddCommand<MineCommand>("mine", "Find what is bought together"); }

  void Declare(Flags& flags) override;
  void Run() override;

 private:
  // Each of these flags sets an option of the script's mining step.
  void CountOption(Flags& flags, std::string flag, std::string option, std::string help);
  void FractionOption(Flags& flags, std::string flag, std::string option, std::string help);
  bool Has(std::string_view option) const;
  void CheckFlags();
  QuerySpec Spec(const std::vector<std::string>& paths) const;

  std::vector<std::string> paths_;
  std::string target_;
  std::string method_;
  Value::Object options_;
  std::optional<std::string> basket_;
  std::optional<std::string> item_;
  std::optional<std::string> name_;
  std::optional<std::string> time_;
  std::optional<std::string> encoding_;
  std::optional<char> separator_;
  std::optional<std::string> save_;
  bool count_only_ = false;
  bool skip_bad_rows_ = false;
  JobRunner runner_;
};

// --separator, for files of baskets or order lines.
Flag SeparatorFlag(std::optional<char>& separator);

}  // namespace quern
