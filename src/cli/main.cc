// The program that users run. Loading the libraries for archives and TLS takes longer than many
// queries do. So this program only queries a store, and for all else it becomes quern-tools.
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <span>
#include <string_view>

#include "base/process.h"
#include "cli/mine.h"
#include "cli/run_on_store.h"

namespace {

bool QueriesStore(std::span<char*> arguments) {
  return arguments.size() > 1 && arguments[1] == std::string_view("run") &&
         std::ranges::none_of(arguments, [](std::string_view argument) {
           return argument.starts_with("--data") || argument == "--help" || argument == "-h";
         });
}

}  // namespace

int main(int argc, char** argv) {
  if (QueriesStore({argv, argv + argc})) {
    quern::AddCommand<quern::RunOnStore>("run", "");
    return quern::RunProgram(argc, argv);
  }
  if (argc > 1 && argv[1] == std::string_view("mine")) {
    quern::MineCommand::Add();
    return quern::RunProgram(argc, argv);
  }
  const std::string tools = quern::SiblingProgram("quern-tools");
  execv(tools.c_str(), argv);
  std::perror(tools.c_str());
  return 1;
}
