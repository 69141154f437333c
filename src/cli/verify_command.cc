#include <fmt/format.h>

#include "base/process.h"
#include "base/units.h"
#include "cli/command.h"
#include "cli/interrupt.h"
#include "cli/progress_bar.h"
#include "cloud/any_file_system.h"
#include "ingest/forgotten.h"
#include "ingest/privacy.h"
#include "store/verify.h"

namespace quern {
namespace {

class VerifyCommand : public Command {
  void Declare(Flags& flags) override { flags.Store(store_); }

  void Run() override {
    ProgressBar bar;
    const VerifySummary summary =
        Verify({AnyFileSystem(), store_}, UsableCores(), [&](size_t done, size_t total) {
          ThrowIfInterrupted();
          bar.Update("verifying", done, total);
        });
    bar.Clear();
    // Reading these checks them.
    std::ignore = ForgottenUsers({AnyFileSystem(), store_});
    std::ignore = PrivacyRules(AnyFileSystem(), store_);
    fmt::print("{} is intact. Rows: {}. Segments: {}.\n", store_, FormatCount(summary.rows),
               FormatCount(summary.segments));
    if (summary.unfinished_bytes > 0) {
      fmt::print("Its log ends in {} of a write that is under way or was cut short.\n",
                 FormatSize(summary.unfinished_bytes));
    }
  }

  std::string store_;
};

const bool kAdded = AddCommand<VerifyCommand>("verify", "Check every checksum of a store");

}  // namespace
}  // namespace quern
