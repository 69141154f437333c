#include <fmt/format.h>

#include "base/units.h"
#include "cli/command.h"
#include "cli/import_flags.h"
#include "cli/interrupt.h"
#include "cloud/any_file_system.h"
#include "ingest/demo_shop.h"
#include "store/version.h"

namespace quern {
namespace {

class DemoCommand : public Command {
  void Declare(Flags& flags) override {
    flags.Store(store_);
    flags.Count("--visitors", "How many people visit the shop; by default 20000", visitors_, 1);
    flags.Count("--seed", "Picks another sample", seed_);
  }

  void Run() override {
    FileSystem& fs = AnyFileSystem();
    if (const auto version = Version::Latest({fs, store_});
        version && !version->manifest.segments.empty()) {
      throw Error(ErrorCode::kUsage,
                  "the store in {} has data already. Put the sample in a new one with --store",
                  store_);
    }
    const ScratchPath scratch(MakeTemporaryFolder());
    const std::string sample = scratch.path() / "sample.jsonl";
    const std::unique_ptr<WritableFile> file = fs.Create(sample);
    std::string lines;
    WriteDemoShop(visitors_, seed_, [&](std::string_view line) {
      ThrowIfInterrupted();
      if ((lines += line).size() > (1 << 20)) file->Append(std::exchange(lines, {}));
    });
    file->Append(lines);
    const ImportSummary summary = ImportWithProgress(store_, {sample}, {});
    fmt::print(stderr,
               "Made a sample shop in {}, with {} and {} from the first quarter of "
               "2025.\nTo see what is in it, run `quern info`.\n",
               store_, Counted(summary.events, "event"), Counted(summary.profiles, "profile"));
  }

  std::string store_;
  uint32_t visitors_ = 20'000;
  uint64_t seed_ = 1;
};

const bool kAdded = AddCommand<DemoCommand>("demo", "Make a store with a sample shop's data");

}  // namespace
}  // namespace quern
