// A subcommand of `quern`. Each lives in a file named *_command.cc, and adds itself:
//
//   class InfoCommand : public Command {
//     void Declare(Flags& flags) override { flags.Store(store_); }
//     void Run() override { ... }
//     std::string store_;
//   };
//   const bool kAdded = AddCommand<InfoCommand>("info", "Describe what a store holds");
#pragma once

#include <memory>
#include <string_view>
#include <vector>

#include "cli/flags.h"

namespace quern {

class Command {
 public:
  virtual ~Command() = default;

  // Binds flags to members. Every command is asked, so this does no other work.
  virtual void Declare(Flags& flags) = 0;

  // Returning means exit status 0. An Error is printed, and gives 2 for kUsage and otherwise 1.
  virtual void Run() = 0;
};

// The texts are literals.
bool AddCommand(std::string_view name, std::string_view summary, std::unique_ptr<Command> command);

template <typename T>
bool AddCommand(std::string_view name, std::string_view summary) {
  return AddCommand(name, summary, std::make_unique<T>());
}

struct CommandUsage {
  std::string_view name;
  std::string_view summary;
  Flags flags;
};

// The added commands, by name.
std::vector<CommandUsage> ListCommands();

// Runs the added command that the arguments name, and returns the exit status.
int RunProgram(int argc, char** argv);

}  // namespace quern
