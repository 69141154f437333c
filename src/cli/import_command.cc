#include <fmt/format.h>

#include "cli/command.h"
#include "cli/import_flags.h"
#include "cli/interrupt.h"

namespace quern {
namespace {

class ImportCommand : public Command {
  void Declare(Flags& flags) override {
    flags
        .List("PATH", "", "Files or folders of JSON, CSV or Parquet, or - for standard input",
              paths_)
        .required = true;
    flags.Store(store_);
    DeclareImportFlags(flags, options_);
    flags.Switch("--as-is", "Leave out the --drop and --hash that the store remembers",
                 options_.as_is);
    flags.Switch("--restore-forgotten", "Also import what quern forget has erased",
                 options_.restore_forgotten);
    flags.Switch("--whole-days", "Let a smaller table of Google Analytics replace a day",
                 options_.whole_days);
    DeclareWriterFlags(flags, options_.memory, options_.threads);
  }

  void Run() override {
    // Unfinished files are removed on the way out, and a sync in progress cannot be hurried.
    SetInterruptGrace(std::chrono::seconds(paths_.front() == "-" ? 3 : 30));
    options_.keep_bad_rows = true;
    fmt::print(stderr, "{}", ImportWithProgress(store_, paths_, options_).Text());
  }

  std::vector<std::string> paths_;
  std::string store_;
  ImportOptions options_;
};

const bool kAdded = AddCommand<ImportCommand>(
    "import", "Add vendors' exports, or CSV, JSON or Parquet files, to a store");

}  // namespace
}  // namespace quern
