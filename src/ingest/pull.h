// Keeps a store up to date with a Mixpanel project.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "ingest/import.h"
#include "ingest/mixpanel_api.h"

namespace quern {

struct PullOptions {
  MixpanelAccount account;
  // The milliseconds at which the first and the last day start. By default, the first day of
  // earlier pulls, and today.
  std::optional<int64_t> from;
  std::optional<int64_t> to;
  // How long a day may still gain events. Mixpanel's /track takes those of the last five days.
  uint32_t late_days = 6;
  bool no_events = false;
  bool no_profiles = false;
};

// Each day and each page is an import of its own, and a file in the store's folder lists those that
// are done. So after a failure, the next call goes on from there.
ImportSummary Pull(FileSystem& fs, const std::string& directory, const PullOptions& options,
                   ImportOptions import, const PullListener& listener);

}  // namespace quern
