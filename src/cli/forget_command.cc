#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "base/units.h"
#include "cli/command.h"
#include "cli/import_flags.h"
#include "cli/interrupt.h"
#include "cloud/any_file_system.h"
#include "ingest/forgotten.h"
#include "ingest/scrubber.h"

namespace quern {
namespace {

class ForgetCommand : public Command {
  void Declare(Flags& flags) override {
    flags.List("USER", "", "Any one id of each user", users_).required = true;
    flags.Store(store_);
    DeclareWriterFlags(flags, memory_, threads_);
  }

  void Run() override {
    SetInterruptGrace(std::chrono::seconds(30));  // Time to remove unfinished files.
    std::erase(users_, "");
    // The ids may have been imported with --hash.
    std::vector<std::string> ids = users_;
    for (const std::string& user : users_) ids.push_back(HashId(user, HashKey()));
    const Erased erased = ForgetUsers({AnyFileSystem(), store_}, ids,
                                      Resources::Of(memory_, threads_), ThrowIfInterrupted);
    fmt::print(stderr, "Erased {} and {}, of {}.\n", Counted(erased.events, "event"),
               Counted(erased.profiles, "profile"), Counted(erased.ids.size(), "id"));
    std::erase_if(users_, [&](const std::string& user) {
      return std::ranges::count(erased.ids, user) > 0 ||
             std::ranges::count(erased.ids, HashId(user, HashKey())) > 0;
    });
    if (users_.empty()) return;
    throw Error(ErrorCode::kBadInput, "the store has no user '{}'", fmt::join(users_, "' or '"));
  }

  std::vector<std::string> users_;
  std::string store_;
  uint64_t memory_ = 0;
  unsigned threads_ = 0;
};

const bool kAdded =
    AddCommand<ForgetCommand>("forget", "Erase users' events and profiles from the disk");

}  // namespace
}  // namespace quern
