#pragma once

#include <chrono>
#include <cstdint>
#include <list>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

#include "store/snapshot.h"

namespace quern {

// The profiles that a query matched, kept so that writes cannot move them between its pages.
struct ProfileSession {
  std::string id;
  std::shared_ptr<const Snapshot> held;  // Only keeps the files. Readers open their own by `token`.
  std::string token;
  std::vector<uint32_t> users;  // Ascending codes.
};

// The most recently used sessions. Any thread may call any method.
class ProfileSessions {
 public:
  void Add(std::shared_ptr<const ProfileSession> session);

  // Null if it is unknown or has expired.
  std::shared_ptr<const ProfileSession> Find(std::string_view id);

  // Lets go of the files of sessions that have been unused for long.
  void Expire();

 private:
  using Clock = std::chrono::steady_clock;

  struct Entry {
    std::shared_ptr<const ProfileSession> session;
    Clock::time_point used;
  };

  std::mutex mutex_;
  std::list<Entry> entries_;  // The latest first.
};

}  // namespace quern
