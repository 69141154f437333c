#include <algorithm>
#include <chrono>
#include <cmath>

#include "base/datetime.h"
#include "behavior/analyses.h"
#include "behavior/event_input.h"
#include "behavior/options.h"
#include "behavior/row_maker.h"
#include "behavior/summary.h"
#include "behavior/timeline.h"

namespace quern {
namespace {

constexpr uint32_t kBorn = 1;
constexpr uint32_t kReturned = 2;
// The period of the row that puts a user in a cohort.
constexpr double kMember = -1;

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

  double PeriodOf(double birth, double time) const {
    return static_cast<double>(rolling_ ? static_cast<int64_t>((time - birth) / length_)
                                        : Index(time) - Index(birth));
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
    using namespace std::chrono;
    const year_month_day date{sys_days(days(Floor(time / kDayMs)))};
    return int64_t{static_cast<int>(date.year())} * 12 + static_cast<unsigned>(date.month()) - 1;
  }

  double Start(int64_t index) const {
    if (!months_) return origin_ + static_cast<double>(index) * length_;
    using namespace std::chrono;
    const sys_days first = (year(0) / January + months(index)) / 1;
    return static_cast<double>(first.time_since_epoch().count() * kDayMs);
  }

  bool months_;
  bool rolling_;
  double length_;  // A rolling month has 30 days.
  double origin_;  // The start of some day or week.
};

struct Returns {
  ColumnBatch& events;
  Buffer<uint32_t> users;
  Buffer<uint32_t> births;
  Buffer<double> cohorts;
  Buffer<double> periods;

  size_t size() const { return users.size(); }
};

class Retention {
 public:
  Retention(const EventInput& input, const Value& options)
      : time_column_(input.time().column),
        tests_(input.Tests(options.Member("tests"))),
        calendar_(options),
        last_period_(options.Member("periods").number()),
        exact_(options.Member("mode").text() == "on"),
        every_cohort_(options.Member("cohort").text() == "every"),
        listed_(options.Member("list_users").boolean()) {}

  Returns Find(ColumnBatch& batch) const {
    const Buffer<uint32_t>& starts = batch.users()->starts;
    Timeline events(batch.Column(time_column_).numbers, tests_.Marks(batch), {});
    Returns found{batch};
    for (uint32_t user = 0; user + 1 < starts.size(); ++user) {
      events.SetUser(starts[user], starts[user + 1]);
      uint32_t last_return = events.end() - 1;
      while (last_return > events.begin() && (events.marks(last_return) & kReturned) == 0) {
        --last_return;
      }
      for (uint32_t birth = events.Find(kBorn, events.begin()); birth < events.end();) {
        const double cohort = calendar_.CohortStart(events.time(birth));
        VisitPeriods(events, birth, last_return, [&](double period) {
          found.users.push_back(user);
          found.births.push_back(birth);
          found.cohorts.push_back(cohort);
          found.periods.push_back(period);
        });
        if (!every_cohort_) break;
        birth = events.Find(kBorn, events.FirstAt(calendar_.CohortStart(cohort, 1), birth + 1));
      }
    }
    return found;
  }

 private:
  template <typename Visit>
  void VisitPeriods(Timeline& events, uint32_t birth, uint32_t last_return,
                    const Visit& visit) const {
    visit(kMember);
    if (last_return <= birth) return;
    const double born = events.time(birth);
    if (!exact_) {
      // The summary counts a user in all the periods up to their last.
      const auto last = static_cast<int>(
          std::min(calendar_.PeriodOf(born, events.time(last_return)), last_period_));
      for (int period = listed_ ? 0 : last; period <= last; ++period) visit(period);
      return;
    }
    for (uint32_t row = birth + 1; row <= last_return;) {
      row = events.FindLike(birth, kReturned, row);
      const double period = calendar_.PeriodOf(born, events.time(row));
      if (period > last_period_) return;
      visit(period);
      row = events.FirstAt(calendar_.PeriodEnd(born, period), row + 1);
    }
  }

  const uint32_t time_column_;
  const EventTests tests_;
  const RetentionPeriods calendar_;
  const double last_period_;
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
      ColumnBatch births = found.events.Select(found.births);
      return breakdown->Column(breakdown->Number(births), /*as_json=*/!listed);
    });
  }
  rows.Add("cohort", listed ? kAnyText : kNumbers, [=](Returns& found) {
    return listed ? DateTexts(found.cohorts) : Vector{.numbers = std::move(found.cohorts)};
  });
  rows.Add("period", listed ? kNumbers | kStrings : kNumbers, [=](Returns& found) {
    if (!listed) return Vector{.numbers = std::move(found.periods)};
    std::ranges::replace(found.periods, kMember, NAN);
    return NumbersOrNull(std::move(found.periods));
  });
  rows.AddUser(&Returns::users);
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
