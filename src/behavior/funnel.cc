#include <absl/container/flat_hash_map.h>

#include <cmath>
#include <optional>

#include "base/datetime.h"
#include "behavior/analyses.h"
#include "behavior/event_input.h"
#include "behavior/funnel_attempt.h"
#include "behavior/options.h"
#include "behavior/row_maker.h"
#include "behavior/session_breaks.h"

namespace quern {
namespace {

// A row for each step that each counted attempt reached.
struct StepsReached {
  ColumnBatch& events;
  Buffer<uint32_t> users;
  Buffer<uint32_t> segments;
  Buffer<uint32_t> positions;  // In the funnel, from 0.
  Buffer<double> times;        // These never fall within an attempt, despite the grace period.

  size_t size() const { return users.size(); }

  template <typename Compute>
  Buffer<double> Numbers(const Compute& compute) const {
    Buffer<double> numbers(size());
    for (size_t row = 0; row < size(); ++row) numbers[row] = compute(row);
    return numbers;
  }
  double EntryTime(size_t row) const { return times[row - positions[row]]; }
};

double DayOf(double time) { return std::floor(time / kDayMs) * kDayMs; }

std::vector<uint32_t> Masks(const Value& list) {
  std::vector<uint32_t> masks;
  for (const Value& mask : list.items()) masks.push_back(static_cast<uint32_t>(mask.number()));
  return masks;
}

// Decides which of a user's attempts count.
class Funnel {
 public:
  Funnel(const EventInput& input, const Value& options)
      : rules_{.steps = Masks(options.Member("steps")),
               .exclusions = Masks(options.Member("exclusions")),
               .window = LimitOf(options, "window"),
               .grace = options.Member("grace").number(),
               .strict = options.Member("strict").boolean()},
        time_column_(input.time().column),
        tests_(input.Tests(options.Member("tests"))),
        held_(input.Values(options.Member("hold"))),
        breakdown_(input.Values(options.Member("breakdown"))),
        attribution_(options.Member("attribution")),
        best_(options.Member("entry").text() == "best"),
        totals_(options.Member("count").text() == "totals"),
        per_session_(options.Member("count").text() == "sessions"),
        per_day_(options.Member("dated").boolean()),
        window_of_sessions_(options.Member("window_of_sessions").boolean()) {
    if (per_session_ || window_of_sessions_) breaks_.emplace(options.Member("sessions"));
  }

  EventValues& breakdown() { return breakdown_; }

  StepsReached Find(ColumnBatch& batch) {
    const Buffer<uint32_t>& starts = batch.users()->starts;
    Timeline events(batch.Column(time_column_).numbers, tests_.Marks(batch), held_.Number(batch));
    values_ = breakdown_.Number(batch);
    if (breaks_) sessions_ = breaks_->Numbers(events.times(), starts);
    clock_ = window_of_sessions_ ? sessions_ : events.times();

    StepsReached found{batch};
    for (uint32_t user = 0; user + 1 < starts.size(); ++user) {
      events.SetUser(starts[user], starts[user + 1]);
      for (uint32_t entry = events.Find(rules_.steps[0], events.begin()); entry < events.end();) {
        const uint32_t end = EndOfEntries(events, entry);
        counted_.clear();
        if (!by_segment_.empty()) by_segment_.clear();
        if (best_) {
          CountBest(events, entry, end);
        } else {
          CountInTurn(events, entry, end);
        }
        for (const Counted& counted : counted_) Report(events, user, counted, found);
        entry = events.Find(rules_.steps[0], end);
      }
    }
    return found;
  }

 private:
  struct Counted {
    FunnelAttempt attempt;
    uint32_t segment = 0;
  };

  // Each day of a trend, and each session when sessions are counted, is a funnel of its own.
  uint32_t EndOfEntries(const Timeline& events, uint32_t entry) const {
    uint32_t end = events.end();
    if (per_day_) end = events.FirstAt(DayOf(events.time(entry)) + kDayMs, entry);
    if (!per_session_) return end;
    return std::min(end, events.Skip(sessions_, entry,
                                     [&](double session) { return session == sessions_[entry]; }));
  }

  // Attempts follow one another, each after the last one has ended.
  void CountInTurn(Timeline& events, uint32_t entry, uint32_t end) {
    for (uint32_t floor = events.begin(); entry < end;) {
      uint32_t next = entry + 1;
      Try(events, entry, floor);
      if (totals_ || Rival() == nullptr) {
        counted_.push_back(latest_);
        if (!totals_ && values_.empty()) return;
        const FunnelAttempt& attempt = latest_.attempt;
        floor = attempt.last_row + 1;
        const double deadline = clock_[entry] + rules_.window;
        next = attempt.stop_row != FunnelAttempt::kTimedOut
                   ? std::max(attempt.stop_row, floor)
                   : events.Skip(clock_, floor, [=](double time) { return time <= deadline; });
      }
      entry = events.Find(rules_.steps[0], next);
    }
  }

  // The deepest attempt counts. Of equals the earliest does, timed from its last entry before
  // step 2.
  void CountBest(Timeline& events, uint32_t entry, uint32_t end) {
    for (; entry < end; entry = events.Find(rules_.steps[0], entry + 1)) {
      Try(events, entry, events.begin());
      Counted* const rival = Rival();
      if (rival == nullptr) {
        counted_.push_back(latest_);
        continue;
      }
      const FunnelAttempt& old = rival->attempt;
      const bool before_second = old.depth > 1 && entry < old.rows[1];
      if (latest_.attempt.depth > old.depth ||
          (latest_.attempt.depth == old.depth && before_second)) {
        *rival = latest_;
      } else if (values_.empty() && old.depth == rules_.steps.size() && !before_second) {
        return;
      }
    }
  }

  void Try(Timeline& events, uint32_t entry, uint32_t floor) {
    AttemptFunnel(rules_, events, clock_, entry, floor, latest_.attempt);
    if (!values_.empty()) latest_.segment = Segment(latest_.attempt);
  }

  // The counted attempt in the latest one's segment. If there is none, the caller must add it.
  Counted* Rival() {
    if (values_.empty()) return counted_.empty() ? nullptr : counted_.data();
    const auto [entry, added] = by_segment_.try_emplace(latest_.segment, counted_.size());
    return added ? nullptr : &counted_[entry->second];
  }

  uint32_t Segment(const FunnelAttempt& attempt) {
    const bool named = attribution_.is(Value::Kind::kNumber);
    const bool backward = !named && attribution_.text() == "last";
    for (uint32_t i = 0; i < attempt.depth; ++i) {
      const uint32_t value = values_[attempt.rows[backward ? attempt.depth - 1 - i : i]];
      if ((!named || attribution_.number() == i + 1) && breakdown_.Defined(value)) return value;
    }
    return EventValues::kNone;
  }

  static void Report(const Timeline& events, uint32_t user, const Counted& counted,
                     StepsReached& found) {
    double time = -HUGE_VAL;
    for (uint32_t position = 0; position < counted.attempt.depth; ++position) {
      time = std::max(time, events.time(counted.attempt.rows[position]));
      found.users.push_back(user);
      found.segments.push_back(counted.segment);
      found.positions.push_back(position);
      found.times.push_back(time);
    }
  }

  const FunnelRules rules_;
  const uint32_t time_column_;
  const EventTests tests_;
  EventValues held_;
  EventValues breakdown_;
  const Value attribution_;
  const bool best_;
  const bool totals_;
  const bool per_session_;
  const bool per_day_;
  const bool window_of_sessions_;
  std::optional<SessionBreaks> breaks_;

  // For each row of the batch.
  Buffer<uint32_t> values_;
  Buffer<double> sessions_;
  std::span<const double> clock_;

  Counted latest_{};
  std::vector<Counted> counted_;
  absl::flat_hash_map<uint32_t, uint32_t> by_segment_;
};

}  // namespace

void BuildFunnel(Context& context, const Step& step, StageBuilder& builder) {
  const auto funnel = std::make_shared<Funnel>(EventInput(context, step, builder), step.options);
  const bool listed = step.options.Member("list_users").boolean();
  const Vector labels = Vector::Of(step.options.Member("labels").items());

  RowMaker<StepsReached> rows(context, builder.output_usage());
  if (!funnel->breakdown().empty()) {
    rows.Add("segment", listed ? kAnything : kAnyText, [=](StepsReached& found) {
      return funnel->breakdown().Column(found.segments, /*as_json=*/!listed);
    });
  }
  if (step.options.Member("dated").boolean()) {
    rows.Add("day", listed ? kAnyText : kNumbers, [=](StepsReached& found) {
      Buffer<double> days = found.Numbers([&](size_t row) { return DayOf(found.EntryTime(row)); });
      return listed ? DateTexts(days) : Vector{.numbers = std::move(days)};
    });
  }
  rows.Add("step", kNumbers, [](StepsReached& found) {
    return Vector{.numbers = found.Numbers([&](size_t row) { return found.positions[row] + 1; })};
  });
  rows.Add("event", kAnyText, [=](StepsReached& found) { return labels.Take(found.positions); });
  rows.AddUser(&StepsReached::users);
  rows.Add("time", kNumbers | kVaried,
           [](StepsReached& found) { return Vector{.numbers = found.times}; });
  rows.Add("time_to_convert", kNumbers | kStrings | kVaried, [](StepsReached& found) {
    return NumbersOrNull(found.Numbers([&](size_t row) {
      return found.positions[row] == 0 ? NAN : found.times[row] - found.EntryTime(row);
    }));
  });
  rows.Add("step_time", kNumbers | kStrings | kVaried, [](StepsReached& found) {
    return NumbersOrNull(found.Numbers([&](size_t row) {
      return found.positions[row] == 0 ? NAN : found.times[row] - found.times[row - 1];
    }));
  });
  rows.Add("dropped", kBooleans, [last = labels.size() - 1](StepsReached& found) {
    Vector dropped;
    for (size_t row = 0; row < found.size(); ++row) {
      const bool ends = row + 1 == found.size() || found.positions[row + 1] == 0;
      dropped.codes.push_back(ends && found.positions[row] < last ? kTrueCode : kFalseCode);
    }
    return dropped;
  });
  rows.Finish(builder, [funnel](ColumnBatch& batch) { return funnel->Find(batch); });
}

}  // namespace quern
