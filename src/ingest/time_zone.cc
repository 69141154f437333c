#include "ingest/time_zone.h"

#include <absl/time/time.h>

#include "base/error.h"
#include "base/process.h"

namespace quern {

struct TimeZone::Rules {
  absl::TimeZone zone;
};

TimeZone::TimeZone(const std::string& name) : name_(name) {
  if (name == "UTC") return;
  absl::TimeZone zone;
  const bool is_name =
      !name.empty() && name[0] >= 'A' && name[0] <= 'Z' && name.find('.') == std::string::npos;
  if (!is_name || !absl::LoadTimeZone(SiblingProgram("quern-zoneinfo/" + name), &zone)) {
    throw Error(ErrorCode::kUsage,
                "'{}' is not a time zone. Use an IANA name, such as America/New_York or UTC", name);
  }
  rules_ = std::make_shared<Rules>(zone);
}

int TimeZone::OffsetAtInstant(int64_t milliseconds) const {
  return rules_ ? rules_->zone.At(absl::FromUnixMillis(milliseconds)).offset : 0;
}

int TimeZone::OffsetAtWallClock(int64_t milliseconds) const {
  if (!rules_) return 0;
  const int64_t seconds = absl::ToUnixSeconds(absl::FromUnixMillis(milliseconds));
  const absl::Time instant = rules_->zone.At(absl::CivilSecond() + seconds).pre;
  return static_cast<int>(seconds - absl::ToUnixSeconds(instant));
}

}  // namespace quern
