#include <fmt/format.h>

#include "base/datetime.h"
#include "base/display.h"
#include "base/process.h"
#include "cli/command.h"
#include "cli/import_flags.h"
#include "cli/interrupt.h"
#include "cloud/any_file_system.h"
#include "ingest/pull.h"

namespace quern {
namespace {

Flag DayFlag(std::string name, std::string help, std::optional<int64_t>& day) {
  return {std::move(name), "DATE", std::move(help), [&day](const std::string& text) {
            day = ParseDate(text);
            if (!day) throw Error(ErrorCode::kUsage, "'{}' is not a date such as 2024-03-01", text);
          }};
}

class PullCommand : public Command {
  void Declare(Flags& flags) override {
    MixpanelAccount& account = options_.account;
    flags.Store(store_);
    flags.Text("--project", "ID", "By default $MIXPANEL_PROJECT_ID", account.project);
    flags.Choice<Region>(
        "--region", "Where the project's data resides; by default us", account.region,
        {{"us", Region::kUnitedStates}, {"eu", Region::kEurope}, {"in", Region::kIndia}});
    flags.Text("--url", "URL", "Ask this server in place of the region's", account.url);
    flags.Add(DayFlag("--from", "The first day; by default that of earlier pulls", options_.from));
    flags.Add(DayFlag("--to", "The last day; by default today", options_.to));
    flags.Count("--late-days", "How many days to download again for late events; by default 6",
                options_.late_days, 0, 36'500);
    flags.Switch("--no-events", "Download only profiles", options_.no_events);
    flags.Switch("--no-profiles", "Download only events", options_.no_profiles);
    DeclareStoringFlags(flags, import_);
    DeclareWriterFlags(flags, import_.memory, import_.threads);
  }

  void Run() override {
    MixpanelAccount& account = options_.account;
    account.username = VariableOr("MIXPANEL_USERNAME", "");
    account.secret = VariableOr("MIXPANEL_SECRET", "");
    if (account.username.empty() || account.secret.empty()) {
      throw Error(ErrorCode::kUsage,
                  "set $MIXPANEL_USERNAME and $MIXPANEL_SECRET to those of a service account");
    }
    if (account.project.empty()) account.project = VariableOr("MIXPANEL_PROJECT_ID", "");
    while (account.url.ends_with('/')) account.url.pop_back();
    SetInterruptGrace(std::chrono::seconds(30));  // Time to remove unfinished files.
    import_.keep_bad_rows = true;
    import_.progress = [](const ImportProgress&) { ThrowIfInterrupted(); };
    const auto say = [](std::string_view line) {
      fmt::print(stderr, "{}\n", EscapeControls(line));
    };
    fmt::print(stderr, "{}",
               Pull(AnyFileSystem(), store_, options_, import_, {say, ThrowIfInterrupted}).Text());
  }

  std::string store_;
  PullOptions options_;
  ImportOptions import_;
};

const bool kAdded =
    AddCommand<PullCommand>("pull", "Download a Mixpanel project's events and profiles");

}  // namespace
}  // namespace quern
