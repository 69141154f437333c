#include "cloud/lease.h"

#include <condition_variable>
#include <map>
#include <mutex>
#include <thread>

#include "base/error.h"
#include "base/random_name.h"
#include "cloud/object_store.h"

namespace quern {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::system_clock;  // Unlike the steady one, it runs while a laptop sleeps.

constexpr auto kRenewAfter = 4s;
constexpr auto kTrustFor = 20s;
constexpr auto kTakeOverAfter = 30s;
constexpr auto kAskEvery = 250ms;
constexpr auto kLongestRead = 24h;
// Only a store's data files are larger, and no two writers give one the same name.
constexpr size_t kLargestConditionalWrite = 32 << 20;

std::mutex leases_mutex;
std::map<std::string, Clock::time_point> trusted_until;

// Each write must give another ETag, which is a hash of the content.
std::string FreshContent() { return RandomName(); }

bool HasLeases() {
  const std::scoped_lock lock(leases_mutex);
  return !trusted_until.empty();
}

void DeleteQuietly(const std::string& url) {
  try {
    S3().Delete(url);
  } catch (const Error&) {
    return;  // It runs out.
  }
}

class Lease final : public FileLock {
 public:
  Lease(std::string url, std::string etag, Clock::time_point asked)
      : url_(std::move(url)), etag_(std::move(etag)) {
    Trust(asked + kTrustFor);
    renewer_ = std::jthread([this](const std::stop_token& stop) { KeepRenewing(stop); });
  }
  Lease(const Lease&) = delete;

  ~Lease() override {
    renewer_ = {};
    std::unique_lock lock(leases_mutex);
    const bool held = Clock::now() < trusted_until[url_];
    trusted_until.erase(url_);
    lock.unlock();
    if (held) DeleteQuietly(url_);
  }

 private:
  void Trust(Clock::time_point until) {
    const std::scoped_lock lock(leases_mutex);
    trusted_until[url_] = until;
  }

  void KeepRenewing(const std::stop_token& stop) {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any timer;
    while (!timer.wait_for(lock, stop, kRenewAfter, [&] { return stop.stop_requested(); })) {
      const Clock::time_point asked = Clock::now();
      try {
        const std::optional<std::string> etag = S3().PutIf(url_, FreshContent(), etag_);
        if (!etag) return Trust({});
        etag_ = *etag;
        Trust(asked + kTrustFor);
      } catch (const Error&) {
        continue;  // RequireLeases fails if this goes on.
      }
    }
  }

  const std::string url_;
  std::string etag_;
  std::jthread renewer_;
};

class Retirement final : public FileLock {
 public:
  explicit Retirement(std::string marker) : marker_(std::move(marker)) {}
  Retirement(const Retirement&) = delete;
  ~Retirement() override { DeleteQuietly(marker_); }

 private:
  const std::string marker_;
};

}  // namespace

std::unique_ptr<FileLock> TakeLease(const std::string& url, bool wait) {
  while (true) {
    const std::optional<ObjectHead> other = S3().Head(url);
    if (!other || other->age >= kTakeOverAfter) {
      const Clock::time_point asked = Clock::now();
      if (auto etag = S3().PutIf(url, FreshContent(), other ? other->etag : "")) {
        return std::make_unique<Lease>(url, std::move(*etag), asked);
      }
    }
    if (!wait) return nullptr;
    std::this_thread::sleep_for(kAskEvery);
  }
}

void RequireLeases() {
  const std::scoped_lock lock(leases_mutex);
  for (const auto& [url, until] : trusted_until) {
    if (Clock::now() < until) continue;
    throw Error(ErrorCode::kIo,
                "lost the lock {}, since S3 was out of reach for a while; try again", url);
  }
}

void PutUnderLeases(const std::string& url, std::string_view bytes) {
  RequireLeases();
  if (!HasLeases() || bytes.size() > kLargestConditionalWrite) return S3().Put(url, bytes);
  // Most objects are new. One that is there was left by a writer that died, or by this very write,
  // if it was sent again for want of an answer.
  for (std::string etag; !S3().PutIf(url, bytes, etag);) {
    etag = S3().Head(url).value_or(ObjectHead()).etag;
    RequireLeases();
  }
}

std::unique_ptr<FileLock> Retire(const std::string& marker) {
  const std::optional<ObjectHead> head = S3().Head(marker);
  if (!head) S3().Put(marker, "");
  return head && head->age >= kLongestRead ? std::make_unique<Retirement>(marker) : nullptr;
}

}  // namespace quern
