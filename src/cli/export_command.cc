#include <absl/strings/match.h>
#include <fmt/format.h>
#include <unistd.h>

#include "base/units.h"
#include "cli/command.h"
#include "cli/interrupt.h"
#include "cli/output_file.h"
#include "cloud/any_file_system.h"
#include "ingest/import.h"
#include "ingest/store_export.h"

namespace quern {
namespace {

class ExportCommand : public Command {
  void Declare(Flags& flags) override {
    flags.Store(store_);
    flags.Text("-o,--output", "FILE", "Write to a file, in the format of its extension", path_);
    flags.Choice<bool>("--format", "By default JSON lines", parquet_,
                       {{"jsonl", false}, {"parquet", true}});
    flags.Choice<ExportPart>("--only", "Write one kind of record", only_,
                             {{"events", ExportPart::kEvents},
                              {"profiles", ExportPart::kProfiles},
                              {"identities", ExportPart::kIdentities}});
  }

  bool WantsParquet() const {
    if (parquet_) return *parquet_;
    for (const char* extension : {".csv", ".tsv", ".xlsx", ".gz", ".zst", ".zip"}) {
      if (!absl::EndsWithIgnoreCase(path_, extension)) continue;
      throw Error(ErrorCode::kUsage, "an export is .jsonl or .parquet, and cannot be {}",
                  extension);
    }
    return absl::EndsWithIgnoreCase(path_, ".parquet");
  }

  void Run() override {
    const ExportOptions options = {WantsParquet(), only_};
    OutputFile output(path_);
    if (options.parquet && isatty(output.descriptor()) != 0) {
      throw Error(ErrorCode::kUsage, "Parquet is not for a terminal. Name a file with -o");
    }
    const ExportSummary summary =
        ExportStore(AnyFileSystem(), store_, options, [&](std::string_view bytes) {
          ThrowIfInterrupted();
          output.Write(bytes);
        });
    output.Commit();
    fmt::print(stderr, "Exported {}, {} and {}.\n", Counted(summary.events, "event"),
               Counted(summary.profiles, "profile"), Counted(summary.links, "identity link"));
  }

  std::string store_;
  std::string path_ = "-";
  std::optional<bool> parquet_;
  std::optional<ExportPart> only_;
};

const bool kAdded =
    AddCommand<ExportCommand>("export", "Write all of a store as Mixpanel JSON lines or Parquet");

}  // namespace
}  // namespace quern
