#pragma once

#include <cstdint>
#include <memory>
#include <string>

namespace quern {

// Any thread may use it.
class TimeZone {
 public:
  // An IANA name. Throws kUsage if there is no such zone.
  explicit TimeZone(const std::string& name);

  const std::string& name() const { return name_; }
  bool is_utc() const { return !rules_; }

  // Seconds ahead of UTC, at an instant or at a time on the wall clock. A wall-clock time that is
  // repeated or skipped takes the offset from before the change.
  int OffsetAtInstant(int64_t milliseconds) const;
  int OffsetAtWallClock(int64_t milliseconds) const;

 private:
  struct Rules;

  std::string name_;
  std::shared_ptr<const Rules> rules_;
};

}  // namespace quern
