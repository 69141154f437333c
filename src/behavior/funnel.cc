#include <absl/container/flat_hash_map.h>

#include <bit>
#include <cmath>
#include <optional>

#include "base/datetime.h"
#include "behavior/analyses.h"
#include "behavior/event_input.h"
#include "behavior/funnel_attempt.h"
#include "behavior/options.h"
#include "behavior/plain_funnel.h"
#include "behavior/row_maker.h"
#include "behavior/session_breaks.h"

namespace quern {
namespace {

using StepsReached = Findings<StepReached>;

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
    plain_ = IsPlain(rules_) && held_.empty() && breakdown_.empty() && !best_ && !totals_ &&
             !per_day_ && !breaks_ && !options.Member("list_users").boolean();
  }

  EventValues& breakdown() { return breakdown_; }

  StepsReached Find(ColumnBatch& batch) {
    const Buffer<uint32_t>& starts = batch.users()->starts;
    Buffer<uint32_t> marks = tests_.Marks(batch);
    entries_alike_ = best_ && EntriesAlike(marks);
    Timeline events(batch.Column(time_column_).numbers, std::move(marks), held_.Number(batch));
    values_ = breakdown_.Number(batch);
    if (breaks_) sessions_ = breaks_->Numbers(events.times(), starts);
    clock_ = window_of_sessions_ ? sessions_ : events.times();

    StepsReached found(batch);
    if (plain_) {
      AttemptPlainFunnel(rules_, events, starts, found.rows);
      return found;
    }
    for (uint32_t user = 0; user + 1 < starts.size(); ++user) {
      events.SetUser(starts[user], starts[user + 1]);
      for (uint32_t entry = events.Find(rules_.steps[0], events.begin()); entry < events.end();) {
        const uint32_t end = EndOfEntries(events, entry);
        if (!by_segment_.empty()) by_segment_.clear();
        const auto report = [&](const Counted& counted) {
          AddSteps(events, counted.attempt, user, counted.segment, found.rows);
        };
        if (best_) {
          FindBest(events, entry, end);
          std::ranges::for_each(counted_, report);
        } else {
          CountInTurn(events, entry, end, report);
        }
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
  template <typename Count>
  void CountInTurn(Timeline& events, uint32_t entry, uint32_t end, const Count& count) {
    for (uint32_t floor = events.begin(); entry < end;) {
      uint32_t next = entry + 1;
      Try(events, entry, floor);
      if (totals_ || values_.empty() || by_segment_.try_emplace(latest_.segment).second) {
        count(latest_);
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
  void FindBest(Timeline& events, uint32_t entry, uint32_t end) {
    counted_.clear();
    while (entry < end) {
      Try(events, entry, events.begin());
      const FunnelAttempt& tried = latest_.attempt;
      if (Counted* const rival = Rival(); rival == nullptr) {
        counted_.push_back(latest_);
      } else if (const FunnelAttempt& old = rival->attempt;
                 tried.depth > old.depth ||
                 (tried.depth == old.depth && PrecedesSecond(entry, old))) {
        *rival = latest_;
      }
      entry = events.Find(rules_.steps[0], entry + 1);
      if (values_.empty() && entry < end) entry = NextContender(events, entry, end);
    }
  }

  static bool PrecedesSecond(uint32_t entry, const FunnelAttempt& attempt) {
    return attempt.depth > 1 && entry < attempt.rows[1];
  }

  // Skips the entries whose attempts cannot change the best one.
  uint32_t NextContender(Timeline& events, uint32_t entry, uint32_t end) const {
    if (entries_alike_ && PrecedesSecond(entry, latest_.attempt)) {
      return events.FindLast(rules_.steps[0], entry, std::min(latest_.attempt.rows[1], end));
    }
    const FunnelAttempt& best = counted_[0].attempt;
    if (PrecedesSecond(entry, best)) return entry;
    if (best.depth == rules_.steps.size()) return end;
    // To get further, an attempt needs the next step within its window.
    const double earliest = events.time(entry) - (rules_.grace * best.depth);
    const bool near_tie = rules_.grace > 0 && events.time(entry - 1) >= earliest;
    if (near_tie || !held_.empty()) return entry;
    const uint32_t needed = events.FindLike(entry, rules_.steps[best.depth], entry);
    if (needed == events.end()) return end;
    const double start = clock_[needed] - rules_.window;
    if (clock_[entry] >= start) return entry;
    return events.Find(rules_.steps[0],
                       events.Skip(clock_, entry, [=](double time) { return time < start; }));
  }

  // Whether, of the entries before one step 2, the last always gets at least as far as the others.
  bool EntriesAlike(Indexes marks) const {
    const uint32_t entry = rules_.steps[0];
    if (!held_.empty() || rules_.strict || !std::has_single_bit(entry)) return false;
    uint32_t shared = 0;
    for (const uint32_t mark : marks) shared |= (mark & entry) != 0 ? mark : 0;
    return (shared & ~entry) == 0;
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
  bool plain_ = false;

  bool entries_alike_ = false;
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
      return funnel->breakdown().Column(found.Each(&StepReached::segment), /*as_json=*/!listed);
    });
  }
  if (step.options.Member("dated").boolean()) {
    rows.Add("day", listed ? kAnyText : kNumbers, [=](StepsReached& found) {
      Buffer<double> days =
          found.Each([](const StepReached& row) { return DayOf(row.entry_time); });
      return listed ? DateTexts(days) : Vector{.numbers = std::move(days)};
    });
  }
  rows.Add("step", kNumbers, [](StepsReached& found) {
    return Vector{.numbers = found.Each([](const StepReached& row) { return row.position + 1.0; })};
  });
  rows.Add("event", kAnyText, [=](StepsReached& found) {
    return labels.Take(found.Each([](const StepReached& row) -> uint32_t { return row.position; }));
  });
  rows.AddUser([](StepsReached& found) { return found.Each(&StepReached::user); });
  rows.Add("time", kNumbers | kVaried,
           [](StepsReached& found) { return Vector{.numbers = found.Each(&StepReached::time)}; });
  const auto time_since = [](double StepReached::* since) {
    return [since](StepsReached& found) {
      return Vector{found.Each([](const StepReached& row) -> uint32_t {
                      return row.position == 0 ? kNullCode : kNumberCode;
                    }),
                    found.Each([since](const StepReached& row) { return row.time - row.*since; })};
    };
  };
  rows.Add("time_to_convert", kNumbers | kStrings | kVaried, time_since(&StepReached::entry_time));
  rows.Add("step_time", kNumbers | kStrings | kVaried, time_since(&StepReached::previous_time));
  rows.Add("dropped", kBooleans, [steps = labels.size()](StepsReached& found) {
    return Vector{found.Each([steps](const StepReached& row) -> uint32_t {
      return row.last && row.position + 1U < steps ? kTrueCode : kFalseCode;
    })};
  });
  rows.Finish(builder, [funnel](ColumnBatch& batch) { return funnel->Find(batch); });
}

}  // namespace quern
