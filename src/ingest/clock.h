// What the times in a file mean. Some of that is known only when all of it has been read.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "formats/time_text.h"
#include "ingest/import.h"
#include "ingest/time_zone.h"

namespace quern {

enum class TimeKind : uint8_t {
  kInstant,
  kUsuallyUtc,    // An epoch number, or any time in a pipeline.
  kUsuallyLocal,  // A date and time without an offset, or the time of a JQL event.
  kEitherWay,     // The same, with its day and month perhaps swapped.
  kShifted,       // Stored as it is.
};

// `usual` is the kind of an epoch number and of a wall-clock text, if the format settles it.
TimeKind KindOf(const ParsedTime& time, std::optional<TimeKind> usual = {});

class TimeEvidence {
 public:
  void Add(const ParsedTime& time, TimeKind kind);
  // `processed` is Mixpanel's mp_processing_time_ms, which is true UTC.
  void AddProcessingTime(int64_t time, double processed);
  void Merge(const TimeEvidence& other);

  // Whether every time is a number that a spreadsheet would show as a date from 1954 to 2119.
  bool AreDayNumbers() const { return forms_ != 0 && !has_other_than_days_; }

 private:
  friend class Clock;

  static constexpr int kMostQuarterHours = 14 * 4;

  struct Lead {
    uint64_t rows = 0;
    int64_t time = 0;  // Of one of them.
  };

  // Sets of bits.
  uint32_t forms_ = 0;
  uint32_t kinds_ = 0;
  uint32_t epoch_digits_ = 0;
  bool has_other_than_days_ = false;
  int64_t either_way_ = 0;  // One such time.
  // By how many quarters of an hour the time is ahead of the processing time.
  std::array<Lead, 2 * kMostQuarterHours + 1> leads_;
};

struct ShiftedTime {
  int64_t milliseconds;
  int offset;  // Seconds.
};

class Clock {
 public:
  explicit Clock(TimeZone zone) : zone_(std::move(zone)) {}
  // Throws kBadInput if the order of day and month is open. Says what it concluded in `notes`.
  Clock(TimeZone zone, const TimeEvidence& evidence, const ImportOptions& options,
        std::vector<std::string>& notes);

  ShiftedTime Shift(int64_t time, TimeKind kind) const;

 private:
  bool RunsOnWallClock(const TimeEvidence& evidence, std::vector<std::string>& notes) const;
  static bool IsDayFirst(const TimeEvidence& evidence, const ImportOptions& options);

  TimeZone zone_;
  bool epochs_are_local_ = false;
  bool texts_are_local_ = true;
  bool day_first_ = false;
};

}  // namespace quern
