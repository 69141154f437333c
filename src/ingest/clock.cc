#include "ingest/clock.h"

#include <algorithm>
#include <cmath>

#include "base/datetime.h"
#include "base/error.h"

namespace quern {
namespace {

using Form = ParsedTime::Form;

constexpr int kQuarterHourSeconds = 15 * 60;

template <typename T>
uint32_t Bit(T value) {
  return 1U << static_cast<uint32_t>(value);
}

std::string DescribeLead(int quarter_hours) {
  return fmt::format("{} hour{} {}", std::abs(quarter_hours) / 4.0,
                     std::abs(quarter_hours) == 4 ? "" : "s",
                     quarter_hours > 0 ? "ahead of" : "behind");
}

std::string DescribeUnits(uint32_t epoch_digits) {
  constexpr std::array kUnits = {"seconds", "milliseconds", "microseconds", "nanoseconds"};
  std::string units;
  for (size_t i = 0; i < kUnits.size(); ++i) {
    if ((epoch_digits & Bit(3 * i)) != 0) units.append(units.empty() ? "" : " and ") += kUnits[i];
  }
  return units;
}

}  // namespace

TimeKind KindOf(const ParsedTime& time, std::optional<TimeKind> usual) {
  if (time.form == Form::kInstant) return TimeKind::kInstant;
  if (time.form == Form::kEitherWay) return TimeKind::kEitherWay;
  return usual.value_or(time.form == Form::kEpoch ? TimeKind::kUsuallyUtc
                                                  : TimeKind::kUsuallyLocal);
}

void TimeEvidence::Add(const ParsedTime& time, TimeKind kind) {
  forms_ |= Bit(time.form);
  kinds_ |= Bit(kind);
  has_other_than_days_ |= time.milliseconds < 20'000'000 || time.milliseconds > 80'000'000;
  if (time.form == Form::kEpoch) epoch_digits_ |= Bit(time.epoch_digits);
  if (time.form == Form::kEitherWay) either_way_ = time.milliseconds;
}

void TimeEvidence::AddProcessingTime(int64_t time, double processed) {
  constexpr double kPerMillisecond = 1.0 / (kQuarterHourSeconds * 1000);
  const double lead = std::nearbyint((static_cast<double>(time) - processed) * kPerMillisecond);
  if (std::abs(lead) > kMostQuarterHours) return;
  Lead& same = leads_[static_cast<size_t>(lead + kMostQuarterHours)];
  same = {same.rows + 1, time};
}

void TimeEvidence::Merge(const TimeEvidence& other) {
  if ((forms_ & Bit(Form::kEitherWay)) == 0) either_way_ = other.either_way_;
  forms_ |= other.forms_;
  kinds_ |= other.kinds_;
  has_other_than_days_ |= other.has_other_than_days_;
  epoch_digits_ |= other.epoch_digits_;
  for (size_t i = 0; i < leads_.size(); ++i) {
    const Lead& more = other.leads_[i];
    if (more.rows > 0) leads_[i] = {leads_[i].rows + more.rows, more.time};
  }
}

Clock::Clock(TimeZone zone, const TimeEvidence& evidence, const ImportOptions& options,
             std::vector<std::string>& notes)
    : zone_(std::move(zone)),
      epochs_are_local_(options.time_basis ? options.time_basis == TimeBasis::kLocal
                                           : RunsOnWallClock(evidence, notes)),
      texts_are_local_(options.time_basis != TimeBasis::kUtc),
      day_first_(IsDayFirst(evidence, options)) {
  const auto describe = [&](bool local) {
    if (zone_.is_utc()) return std::string(local ? "wall-clock time, and kept as they are" : "UTC");
    return local ? fmt::format("the wall clock of {}, and not shifted", zone_.name())
                 : fmt::format("UTC, and shifted to {}", zone_.name());
  };
  const std::string units = DescribeUnits(evidence.epoch_digits_);
  const std::string subject = units.empty() ? "Times" : fmt::format("Times, in epoch {},", units);
  const auto note = [&](uint32_t kinds, bool local) {
    if ((evidence.kinds_ & kinds) == 0) return;
    notes.push_back(fmt::format("{} were read as {}.", subject, describe(local)));
  };
  note(Bit(TimeKind::kUsuallyUtc), epochs_are_local_);
  note(Bit(TimeKind::kUsuallyLocal) | Bit(TimeKind::kEitherWay), texts_are_local_);
  if ((evidence.kinds_ & Bit(TimeKind::kInstant)) != 0) {
    notes.push_back(fmt::format("Times that name their offset were put in {}.", zone_.name()));
  }
}

// Projects from before 2023 export their wall clock as if it were UTC.
bool Clock::RunsOnWallClock(const TimeEvidence& evidence, std::vector<std::string>& notes) const {
  const auto& leads = evidence.leads_;
  const auto* commonest = std::ranges::max_element(leads, {}, &TimeEvidence::Lead::rows);
  uint64_t rows = 0;
  for (const TimeEvidence::Lead& lead : leads) rows += lead.rows;
  // Daylight saving may halve the share of the commonest. Less than that is just late events.
  if (commonest->rows == leads[TimeEvidence::kMostQuarterHours].rows ||
      commonest->rows * 3 < rows) {
    return false;
  }
  const int lead = static_cast<int>(commonest - leads.begin()) - TimeEvidence::kMostQuarterHours;
  const bool fits = lead * kQuarterHourSeconds == zone_.OffsetAtWallClock(commonest->time);
  // Events can be processed late, but not before they happen.
  const bool local = fits || lead > 0 || zone_.is_utc();
  notes.push_back(fmt::format(
      "Times run {} Mixpanel's processing time{}.{}", DescribeLead(lead),
      local ? ", so they are on the project's wall clock already" : "",
      fits             ? ""
      : zone_.is_utc() ? " To record the true instants, import into a new store with --timezone."
                       : fmt::format(" That is not the offset of {}: check --timezone, or set "
                                     "--time-basis.",
                                     zone_.name())));
  return local;
}

bool Clock::IsDayFirst(const TimeEvidence& evidence, const ImportOptions& options) {
  const auto saw = [&](Form form) { return (evidence.forms_ & Bit(form)) != 0; };
  const bool day_first = saw(Form::kDayFirst) || options.date_order == DateOrder::kDayFirst;
  const bool month_first = saw(Form::kMonthFirst) || options.date_order == DateOrder::kMonthFirst;
  if (day_first && month_first) {
    throw Error(ErrorCode::kBadInput, "{}",
                options.date_order ? "some dates do not fit --date-order"
                                   : "some dates have the day first, and others the month");
  }
  if (!day_first && !month_first && saw(Form::kEitherWay)) {
    throw Error(ErrorCode::kBadInput,
                "its dates are ambiguous: one could be {} or {}. Say which comes first, with "
                "--date-order dmy or --date-order mdy",
                FormatDate(SwapDayAndMonth(evidence.either_way_)),
                FormatDate(evidence.either_way_));
  }
  return day_first;
}

ShiftedTime Clock::Shift(int64_t time, TimeKind kind) const {
  if (kind == TimeKind::kEitherWay && day_first_) time = SwapDayAndMonth(time);
  if (kind == TimeKind::kShifted || zone_.is_utc()) return {time, 0};
  if (kind != TimeKind::kInstant &&
      (kind == TimeKind::kUsuallyUtc ? epochs_are_local_ : texts_are_local_)) {
    return {time, zone_.OffsetAtWallClock(time)};
  }
  const int offset = zone_.OffsetAtInstant(time);
  return {time + int64_t{offset} * 1000, offset};
}

}  // namespace quern
