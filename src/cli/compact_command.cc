#include <fmt/format.h>

#include "cli/command.h"
#include "cli/import_flags.h"
#include "cli/interrupt.h"
#include "cloud/any_file_system.h"
#include "store/compaction.h"

namespace quern {
namespace {

class CompactCommand : public Command {
  void Declare(Flags& flags) override {
    flags.Store(store_);
    DeclareWriterFlags(flags, memory_, threads_);
  }

  void Run() override {
    SetInterruptGrace(std::chrono::seconds(30));  // Time to remove unfinished files.
    const CompactionSummary summary = Compact({AnyFileSystem(), store_}, Effort::kFull,
                                              Resources::Of(memory_, threads_), ThrowIfInterrupted);
    fmt::print(stderr, "Compacted {}. Segments: {} before, {} now.\n", store_,
               summary.segments_before, summary.segments_after);
  }

  std::string store_;
  uint64_t memory_ = 0;
  unsigned threads_ = 0;
};

const bool kAdded = AddCommand<CompactCommand>(
    "compact", "Merge a store's segments, and free the space of replaced rows");

}  // namespace
}  // namespace quern
