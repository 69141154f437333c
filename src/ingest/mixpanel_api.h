// Requests to Mixpanel's export and query APIs.
#pragma once

#include <chrono>
#include <cstdint>
#include <deque>
#include <functional>
#include <string>
#include <string_view>

#include "base/file_system.h"

namespace quern {

enum class Region : uint8_t { kUnitedStates, kEurope, kIndia };

struct MixpanelAccount {
  std::string username;  // Of a service account.
  std::string secret;
  std::string project;
  Region region = Region::kUnitedStates;
  std::string url;  // If set, it stands for the region's hosts.
};

struct PullListener {
  std::function<void(std::string_view)> say;
  // Called several times a second. It may throw.
  std::function<void()> poll;
};

// Each request is repeated until a whole answer is in the file, with pauses for rate limits. Those
// that fail for good throw kIo.
class MixpanelApi {
 public:
  MixpanelApi(MixpanelAccount account, FileSystem& fs, std::string file, PullListener listener);

  // False if that day has not begun in the project's zone.
  bool DownloadDay(const std::string& date);
  // `session` is empty for the first page. False if Mixpanel no longer knows it.
  bool DownloadProfiles(const std::string& session, uint64_t page);

 private:
  using Clock = std::chrono::steady_clock;

  struct Answer {
    long status = 0;  // 0 if there was none.
    std::string fault;
    std::chrono::seconds retry_after{0};
  };

  // Returns the text of a 400 answer, or nothing after a good one. An empty `form` makes a GET.
  std::optional<std::string> Download(const std::string& url, const std::string& form);
  Answer Send(const std::string& url, const std::string& form);
  void SleepUntil(Clock::time_point end) const;

  const MixpanelAccount account_;
  FileSystem& fs_;
  const std::string file_;
  const PullListener listener_;
  std::deque<Clock::time_point> recent_;  // When the last requests ended.
};

}  // namespace quern
