#include "server/profile_sessions.h"

#include <algorithm>
#include <utility>

namespace quern {
namespace {

constexpr size_t kMaxSessions = 32;
constexpr std::chrono::minutes kLifetime(10);

}  // namespace

void ProfileSessions::Add(std::shared_ptr<const ProfileSession> session) {
  const std::scoped_lock lock(mutex_);
  entries_.push_front({std::move(session), Clock::now()});
  if (entries_.size() > kMaxSessions) entries_.pop_back();
}

std::shared_ptr<const ProfileSession> ProfileSessions::Find(std::string_view id) {
  const std::scoped_lock lock(mutex_);
  const auto found =
      std::ranges::find_if(entries_, [&](const Entry& entry) { return entry.session->id == id; });
  if (found == entries_.end()) return nullptr;
  found->used = Clock::now();
  entries_.splice(entries_.begin(), entries_, found);
  return found->session;
}

void ProfileSessions::Expire() {
  const std::scoped_lock lock(mutex_);
  while (!entries_.empty() && Clock::now() - entries_.back().used > kLifetime) entries_.pop_back();
}

}  // namespace quern
