// The only file that includes CLI11, which is slow to compile.
#include <sys/resource.h>

#include <CLI/CLI.hpp>
#include <cstdio>
#include <map>

#include "base/display.h"
#include "base/error.h"
#include "cli/command.h"
#include "cli/interrupt.h"
#include "cli/output_file.h"

namespace quern {
namespace {

constexpr int kFailed = 1;
constexpr int kBadUsage = 2;

struct Entry {
  std::string_view summary;
  std::unique_ptr<Command> command;
};

std::map<std::string_view, Entry>& Commands() {
  static std::map<std::string_view, Entry> commands;
  return commands;
}

void AddFlag(CLI::App& app, const Flag& flag) {
  const auto set = [flag](const std::string& value) {
    try {
      flag.set(value);
    } catch (const Error& error) {
      throw CLI::ValidationError(error.what());
    }
  };
  const bool positional = !flag.names.starts_with('-');
  if (!flag.implied.empty()) {
    const auto set_or_imply = [set, implied = flag.implied](const std::string& value) {
      set(value == "true" ? implied : value);
    };
    app.add_flag(flag.names)
        ->description(flag.help)
        ->each(set_or_imply)
        ->option_text("[=" + flag.value_name + "]");
    return;
  }
  if (!positional && flag.value_name.empty()) {
    app.add_flag_callback(flag.names, [set] { set(""); }, flag.help);
    return;
  }
  CLI::Option* option = app.add_option(flag.names)->description(flag.help)->each(set);
  option->option_text(positional ? " " : flag.value_name)->required(flag.required);
  if (flag.repeatable && positional) option->expected(1, -1)->allow_extra_args();
  if (flag.repeatable) option->take_all();
}

std::string Unexpected(const std::string& word, bool in_command) {
  if (word.starts_with('-')) return fmt::format("there is no flag {}", word);
  if (!in_command) return fmt::format("there is no command '{}'", word);
  return fmt::format("'{}' is one argument too many. Does something need quotes?", word);
}

int Fail(std::string_view message, int status) {
  ExitIfInterrupted();
  fmt::print(stderr, "quern: {}\n", EscapeControls(message, "\n\t"));
  return status;
}

// The usual limit is too low for a server's connections, and for the files of a large store on S3.
// Workers inherit this one, or on Spark the one that Java has raised in the same way.
void AllowManyOpenFiles() {
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  limit.rlim_cur = limit.rlim_max;
  setrlimit(RLIMIT_NOFILE, &limit);
}

int RunCommand(Command& command) {
  try {
    AllowManyOpenFiles();
    CatchInterrupts();
    command.Run();
    OutputFile("-").Commit();
    return 0;
  } catch (const Error& error) {
    return Fail(error.what(), error.code() == ErrorCode::kUsage ? kBadUsage : kFailed);
  } catch (const std::bad_alloc&) {
    return Fail("out of memory", kFailed);
  } catch (const std::exception& error) {
    return Fail(error.what(), kFailed);
  }
}

}  // namespace

bool AddCommand(std::string_view name, std::string_view summary, std::unique_ptr<Command> command) {
  return Commands().emplace(name, Entry{summary, std::move(command)}).second;
}

std::vector<CommandUsage> ListCommands() {
  std::vector<CommandUsage> commands;
  for (const auto& [name, entry] : Commands()) {
    entry.command->Declare(commands.emplace_back(name, entry.summary).flags);
  }
  return commands;
}

int RunProgram(int argc, char** argv) {
  CLI::App app("Quern runs JavaScript map/reduce queries over event data.", "quern");
  app.set_version_flag("--version", "quern " QUERN_VERSION);
  app.require_subcommand(0, 1);
  for (const auto& [name, summary, flags] : ListCommands()) {
    CLI::App* subcommand = app.add_subcommand(std::string(name), std::string(summary));
    for (const Flag& flag : flags.all()) AddFlag(*subcommand, flag);
  }
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& request) {
    return app.exit(request);
  } catch (const CLI::ParseError& error) {
    const auto chosen = app.get_subcommands();
    const std::vector<std::string> extra = app.remaining(/*recurse=*/true);
    const std::string problem =
        extra.empty() ? error.what() : Unexpected(extra[0], !chosen.empty());
    return Fail(fmt::format("{}\nSee 'quern {}--help'.", problem,
                            chosen.empty() ? "" : chosen[0]->get_name() + " "),
                kBadUsage);
  }
  if (app.get_subcommands().empty()) {
    fmt::print(stderr, "{}", app.help());
    return kBadUsage;
  }
  return RunCommand(*Commands().at(app.get_subcommands()[0]->get_name()).command);
}

}  // namespace quern
