#include <algorithm>
#include <chrono>
#include <cmath>
#include <utility>

#include "base/datetime.h"
#include "behavior/analyses.h"
#include "behavior/event_input.h"
#include "behavior/options.h"
#include "behavior/row_maker.h"
#include "behavior/summary.h"
#include "behavior/timeline.h"
#include "exec/columns/kernels.h"

namespace quern {
namespace {

constexpr uint32_t kBorn = 1;
constexpr uint32_t kReturned = 2;
// The period of the row that puts a user in a cohort.
constexpr int kMember = -1;

// Days, weeks or months, on the store's clock.
class RetentionPeriods {
 public:
  explicit RetentionPeriods(const Value& options)
      : months_(options.Member("unit").text() == "month"),
        rolling_(options.Member("align").text() == "rolling"),
        length_(options.Member("length").number()),
        origin_(options.Member("origin").number()) {}

  // The start of the cohort that is `later` cohorts after the one of `time`.
  double CohortStart(double time, double later = 0) const {
    return Start(Index(time) + static_cast<int64_t>(later));
  }

  // Where each user's stretches of time start, and then the end of the last. A stretch lies within
  // one calendar period and is no longer than a rolling one, so its first and last events tell all
  // the periods that it has.
  Buffer<uint32_t> Stretches(std::span<const double> times, Indexes user_starts) const {
    constexpr uint32_t kHalf = 1 << 29;
    Buffer<uint32_t> numbers(times.size());
    NumberPeriods(times, months_ ? kDayMs : length_, origin_, -double{kHalf}, 2 * kHalf,
                  numbers.data());
    Buffer<uint32_t> changes(times.size() + 1);
    for (size_t row = 1; row < numbers.size(); ++row) {
      changes[row] = numbers[row] != numbers[row - 1] ? 1 : 0;
    }
    for (const uint32_t start : user_starts) changes[start] = 1;
    return FindCode(changes, 1);
  }

  bool rolling() const { return rolling_; }

  // Gives the period of a time, for a user who was born at `birth` into `cohort`.
  auto PeriodsFrom(double birth, double cohort) const {
    const double start = rolling_ ? birth : cohort;
    return [this, start, first = rolling_ || !months_ ? 0 : Index(birth)](double time) {
      return rolling_ || !months_ ? static_cast<int64_t>((time - start) / length_)
                                  : Index(time) - first;
    };
  }

  double PeriodEnd(double birth, double period) const {
    return rolling_ ? birth + (period + 1) * length_ : CohortStart(birth, period + 1);
  }

 private:
  static int64_t Floor(double number) {
    const auto whole = static_cast<int64_t>(number);
    return whole - (number < static_cast<double>(whole) ? 1 : 0);
  }

  int64_t Index(double time) const {
    if (!months_) return Floor((time - origin_) / length_);
    const std::chrono::year_month_day date{
        std::chrono::sys_days(std::chrono::days(Floor(time / kDayMs)))};
    return int64_t{static_cast<int>(date.year())} * 12 + static_cast<unsigned>(date.month()) - 1;
  }

  double Start(int64_t index) const {
    if (!months_) return origin_ + static_cast<double>(index) * length_;
    const std::chrono::sys_days first = (std::chrono::year(0) / 1 + std::chrono::months(index)) / 1;
    return static_cast<double>(first.time_since_epoch().count() * kDayMs);
  }

  bool months_;
  bool rolling_;
  double length_;  // A rolling month has 30 days.
  double origin_;  // The start of some day or week.
};

struct Return {
  uint32_t user;
  uint32_t birth;
  double cohort;
  double period;
};

using Returns = Findings<Return>;

class Retention {
 public:
  Retention(const EventInput& input, const Value& options)
      : time_column_(input.time().column),
        tests_(input.Tests(options.Member("tests"))),
        calendar_(options),
        last_period_(static_cast<int64_t>(options.Member("periods").number())),
        exact_(options.Member("mode").text() == "on"),
        every_cohort_(options.Member("cohort").text() == "every"),
        listed_(options.Member("list_users").boolean()) {}

  Returns Find(ColumnBatch& batch) const {
    const Buffer<uint32_t>& starts = batch.users()->starts;
    const Buffer<double>& times = batch.Column(time_column_).numbers;
    Timeline events(times, tests_.Marks(batch), {});
    const Buffer<uint32_t> stretches =
        exact_ || every_cohort_ ? calendar_.Stretches(times, starts) : starts;
    const uint32_t* stretch = stretches.data();
    Returns found(batch);
    for (uint32_t user = 0; user + 1 < starts.size(); ++user) {
      events.SetUser(starts[user], starts[user + 1]);
      const uint32_t last_return = LastReturn(events, events.begin(), events.end());
      double last_cohort = NAN;
      for (uint32_t birth = First(events, kBorn, events.begin()); birth < events.end();) {
        while (stretch[1] <= birth) ++stretch;
        const double cohort = calendar_.CohortStart(times[birth]);
        const auto add = [&](int64_t period) {
          found.rows.emplace_back(user, birth, cohort, static_cast<double>(period));
        };
        const uint32_t* passed = stretch;
        if (cohort != std::exchange(last_cohort, cohort)) {
          add(kMember);
          const auto period_of = calendar_.PeriodsFrom(times[birth], cohort);
          if (exact_) {
            passed = AddEachPeriod(events, birth, last_return, stretch, period_of, add);
          } else if (last_return > birth) {
            // The summary counts a user in all the periods up to their last.
            const int64_t last = std::min(period_of(times[last_return]), last_period_);
            for (int64_t period = listed_ ? 0 : last; period <= last; ++period) add(period);
          }
        }
        if (!every_cohort_) {
          stretch = passed;
          break;
        }
        birth = First(events, kBorn, stretch[1]);
      }
    }
    return found;
  }

 private:
  // Often any event will do, and then these two need no search.
  static uint32_t First(const Timeline& events, uint32_t mark, uint32_t from) {
    return (events.marks(from) & mark) != 0 ? from : events.Find(mark, from);
  }
  static uint32_t LastReturn(const Timeline& events, uint32_t first, uint32_t end) {
    return (events.marks(end - 1) & kReturned) != 0 ? end - 1
                                                    : events.FindLast(kReturned, first, end);
  }

  // Starts at the birth's stretch, and returns the first that it has not needed.
  template <typename PeriodOf, typename Add>
  const uint32_t* AddEachPeriod(const Timeline& events, uint32_t birth, uint32_t last_return,
                                const uint32_t* stretch, const PeriodOf& period_of,
                                const Add& add) const {
    int64_t latest = kMember;
    const auto count = [&](uint32_t row) {
      const int64_t period = period_of(events.time(row));
      if (period != std::exchange(latest, period) && period <= last_period_) add(period);
    };
    for (; *stretch <= last_return && latest < last_period_; ++stretch) {
      const uint32_t last = LastReturn(events, stretch[0], stretch[1]);
      if (last > birth && (events.marks(last) & kReturned) != 0) {
        if (calendar_.rolling()) count(First(events, kReturned, std::max(*stretch, birth + 1)));
        count(last);
      } else if (*stretch > birth && period_of(events.time(last)) > last_period_) {
        break;
      }
    }
    return stretch;
  }

  const uint32_t time_column_;
  const EventTests tests_;
  const RetentionPeriods calendar_;
  const int64_t last_period_;
  const bool exact_;
  const bool every_cohort_;
  const bool listed_;
};

// The time up to which the query has seen every event.
double Horizon(const Snapshot& snapshot, const Value& options) {
  const auto latest = static_cast<double>(snapshot.last_time().value_or(0));
  const double end = LimitOf(options, "range_end");
  const bool whole_day = options.Member("range_is_past").boolean() && latest >= end - kDayMs;
  return whole_day ? end : std::min(end, latest);
}

}  // namespace

void BuildRetention(Context& context, const Step& step, StageBuilder& builder) {
  const EventInput input(context, step, builder);
  const bool listed = step.options.Member("list_users").boolean();
  const auto breakdown =
      std::make_shared<EventValues>(input.Values(step.options.Member("breakdown")));

  RowMaker<Returns> rows(context, builder.output_usage());
  if (!breakdown->empty()) {
    rows.Add("segment", listed ? kAnything : kAnyText, [=](Returns& found) {
      ColumnBatch births = found.events.Select(found.Each(&Return::birth));
      return breakdown->Column(breakdown->Number(births), /*as_json=*/!listed);
    });
  }
  rows.Add("cohort", listed ? kAnyText : kNumbers, [=](Returns& found) {
    Buffer<double> cohorts = found.Each(&Return::cohort);
    return listed ? DateTexts(cohorts) : Vector{.numbers = std::move(cohorts)};
  });
  rows.Add("period", listed ? kNumbers | kStrings : kNumbers, [=](Returns& found) {
    Buffer<double> periods = found.Each(&Return::period);
    if (!listed) return Vector{.numbers = std::move(periods)};
    std::ranges::replace(periods, kMember, NAN);
    return NumbersOrNull(std::move(periods));
  });
  rows.AddUser([](Returns& found) { return found.Each(&Return::user); });
  rows.Finish(builder, [retention = Retention(input, step.options)](ColumnBatch& batch) {
    return retention.Find(batch);
  });
}

void BuildRetentionSummary(Context& context, const Step& step, StageBuilder& builder) {
  const RetentionPeriods calendar(step.options);
  const auto periods = static_cast<int>(step.options.Member("periods").number());
  const bool exact = step.options.Member("mode").text() == "on";
  const double horizon = Horizon(context.snapshot(), step.options);
  const auto lay_out = [=](const SegmentCells& cohorts) {
    SummaryRows rows;
    for (const auto& [cohort, cells] : cohorts) {
      const Value date = Value::String(FormatDate(static_cast<int64_t>(cohort)));
      const double last_birth = calendar.CohortStart(cohort, 1) - 1;
      rows.resize(rows.size() + periods + 1);
      double users = 0;
      for (int period = periods; period >= 0; --period) {
        const auto cell = cells.find(period);
        users = (exact ? 0 : users) + (cell == cells.end() ? 0 : cell->second[0].number());
        rows.rbegin()[periods - period] = {
            date, Value::Number(period), cells.at(kMember)[0], Value::Number(users),
            Value::Bool(calendar.PeriodEnd(last_birth, period) <= horizon)};
      }
    }
    return rows;
  };
  AddSegmentSummary(context, builder, step.options, kMember,
                    {"cohort", "period", "size", "users", "complete"}, lay_out);
}

}  // namespace quern
