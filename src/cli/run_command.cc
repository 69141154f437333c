#include <algorithm>

#include "cli/import_flags.h"
#include "cli/run_on_store.h"

namespace quern {
namespace {

class RunCommand : public RunOnStore {
  void Declare(Flags& flags) override {
    RunOnStore::Declare(flags);
    flags.List("--data", "PATH", "Query this file or folder, not a store; repeatable", data_);
    Flags importing;
    DeclareImportFlags(importing, import_);
    for (Flag flag : importing.all()) {
      if (flag.names == "--user") flag.names = "--user-column";  // Here --user names one user.
      flags.Add(std::move(flag));
    }
  }

  void Run() override {
    if (data_.empty()) return RunOnStore::Run();
    if (script_.reads_standard_input() && std::ranges::count(data_, "-") > 0) {
      throw Error(ErrorCode::kUsage, "the script and the data cannot both be standard input");
    }
    const ScratchPath scratch(MakeTemporaryFolder());
    temporary_store_ = scratch.path() / "store";
    RunOnStore::Run();
  }

  std::string PrepareStore() override {
    if (data_.empty()) return RunOnStore::PrepareStore();
    import_.memory = job_.resources().memory;
    import_.threads = job_.resources().workers;
    const ImportSummary summary = ImportWithProgress(temporary_store_, data_, import_);
    fmt::print(stderr, "{}", summary.Text());
    return temporary_store_;
  }

  std::vector<std::string> data_;
  ImportOptions import_;
  std::string temporary_store_;
};

const bool kAdded = AddCommand<RunCommand>("run", "Run a query");

}  // namespace
}  // namespace quern
