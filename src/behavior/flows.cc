#include <algorithm>
#include <optional>

#include "behavior/analyses.h"
#include "behavior/flow_labels.h"
#include "behavior/options.h"
#include "behavior/row_maker.h"
#include "behavior/session_breaks.h"
#include "behavior/timeline.h"

namespace quern {
namespace {

constexpr uint32_t kAnchor = 1;
constexpr uint32_t kTarget = 2;
// The test is for events to hide, and its mark is then turned over.
constexpr uint32_t kShown = 4;

using Mark = FlowLabels::Mark;

// A row for each path, or for each step of each path.
struct FlowRows {
  ColumnBatch& events;
  Vector labels;
  Buffer<uint32_t> users;
  Buffer<uint32_t> codes;  // Of labels: one for a step, and a path is padded with nulls.
  Buffer<double> steps;

  size_t size() const { return users.size(); }

  Vector Column(size_t index, size_t width) const {
    Vector column{Buffer<uint32_t>(size()), {}, labels.dictionary, labels.extras};
    for (size_t row = 0; row < size(); ++row) column.codes[row] = codes[row * width + index];
    return column;
  }
};

class Flows {
 public:
  Flows(const EventInput& input, const Value& options)
      : time_column_(input.time().column),
        tests_(input.Tests(options.Member("tests"))),
        held_(input.Values(options.Member("hold"))),
        labeller_(input, options),
        steps_(static_cast<size_t>(options.Member("steps").number())),
        window_(LimitOf(options, "window")),
        backward_(options.Member("direction").text() == "before"),
        collapse_(options.Member("collapse").boolean()),
        targeted_(options.Member("targeted").boolean()),
        uniques_(options.Member("count").text() == "uniques"),
        by_step_(options.Member("view").text() == "steps") {
    if (options.Member("count").text() == "sessions") breaks_.emplace(options.Member("sessions"));
  }

  bool by_step() const { return by_step_; }
  size_t longest_path() const { return 1 + steps_ + (targeted_ ? 2 : 0); }

  FlowRows Find(ColumnBatch& batch) {
    const Buffer<uint32_t>& starts = batch.users()->starts;
    Buffer<uint32_t> marks = tests_.Marks(batch);
    for (uint32_t& mark : marks) mark ^= kShown;
    const bool timed = breaks_ || window_ < HUGE_VAL;
    Timeline events(timed ? batch.Column(time_column_).numbers : std::span<const double>(),
                    std::move(marks), held_.Number(batch));
    const Buffer<uint32_t> breaks =
        breaks_ ? breaks_->Flags(events.times(), starts) : Buffer<uint32_t>();
    FlowRows found{batch, labeller_.Label(batch)};
    labels_ = found.labels.codes;
    for (uint32_t user = 0; user + 1 < starts.size(); ++user) {
      for (uint32_t begin = starts[user]; begin < starts[user + 1]; begin = events.end()) {
        const uint32_t end =
            breaks_ ? std::find(breaks.begin() + begin + 1, breaks.end(), 1) - breaks.begin()
                    : starts[user + 1];
        events.SetUser(begin, end);
        AddPaths(events, user, found);
      }
    }
    return found;
  }

 private:
  // `events` are a user's or a session's. None is in two paths.
  void AddPaths(Timeline& events, uint32_t user, FlowRows& found) {
    uint32_t unused = events.begin();
    for (uint32_t anchor = events.Find(kAnchor, unused); anchor < events.end();) {
      path_.assign(1, labels_[anchor]);
      const std::optional<uint32_t> last =
          backward_ ? WalkBack(events, anchor, unused) : WalkOn(events, anchor);
      if (last) Report(user, found);
      if (uniques_ || breaks_) return;
      unused = last.value_or(anchor) + 1;
      anchor = events.Find(kAnchor, unused);
    }
  }

  bool InWindow(const Timeline& events, uint32_t from, uint32_t to) const {
    return window_ == HUGE_VAL || events.time(to) - events.time(from) <= window_;
  }

  bool Repeats(uint32_t row) const { return collapse_ && labels_[row] == path_.back(); }

  // These return the path's latest row, or nothing if it does not reach its target.
  std::optional<uint32_t> WalkOn(Timeline& events, uint32_t anchor) {
    const uint32_t end = targeted_ ? events.FindLike(anchor, kTarget, anchor + 1) : events.end();
    if (targeted_ && (end == events.end() || !InWindow(events, anchor, end))) return {};
    uint32_t last = anchor;
    while (targeted_ || path_.size() <= steps_) {
      const uint32_t row = events.FindLike(anchor, kShown, last + 1);
      if (row >= end || !InWindow(events, anchor, row)) break;
      last = row;
      if (Repeats(row)) continue;
      if (path_.size() > steps_) {
        path_.push_back(labeller_.code(Mark::kMore));
        break;
      }
      path_.push_back(labels_[row]);
    }
    if (!targeted_) return last;
    path_.push_back(labels_[end]);
    return end;
  }

  std::optional<uint32_t> WalkBack(const Timeline& events, uint32_t anchor, uint32_t floor) {
    for (uint32_t row = anchor; row-- > floor && path_.size() <= steps_;) {
      if (!InWindow(events, row, anchor)) break;
      if ((events.marks(row) & kShown) != 0 && events.SameHeld(row, anchor) && !Repeats(row)) {
        path_.push_back(labels_[row]);
      }
    }
    return anchor;
  }

  void Report(uint32_t user, FlowRows& found) {
    if (by_step_) {
      if (!targeted_ && path_.size() <= steps_) path_.push_back(labeller_.code(Mark::kDropOff));
      for (int step = 0; step < std::ssize(path_); ++step) {
        found.steps.push_back(backward_ ? -step : step);
      }
    } else {
      if (backward_) std::ranges::reverse(path_);
      path_.resize(longest_path(), kNullCode);
    }
    found.users.insert(found.users.end(), by_step_ ? path_.size() : 1, user);
    found.codes.insert(found.codes.end(), path_.begin(), path_.end());
  }

  const uint32_t time_column_;
  const EventTests tests_;
  EventValues held_;
  FlowLabels labeller_;
  const size_t steps_;
  const double window_;
  const bool backward_;
  const bool collapse_;
  const bool targeted_;
  const bool uniques_;
  const bool by_step_;
  std::optional<SessionBreaks> breaks_;

  Indexes labels_;              // Of the batch's rows.
  std::vector<uint32_t> path_;  // From the anchor outwards.
};

}  // namespace

void BuildFlows(Context& context, const Step& step, StageBuilder& builder) {
  const EventInput input(context, step, builder);
  const auto flows = std::make_shared<Flows>(input, step.options);
  const Dictionary* const names = input.name().dictionary;
  const size_t width = flows->longest_path();
  RowMaker<FlowRows> rows(context, builder.output_usage());
  if (flows->by_step()) {
    rows.Add("step", kNumbers, [](FlowRows& found) { return Vector{.numbers = found.steps}; });
    rows.Add("event", kAnyText, [](FlowRows& found) { return found.Column(0, 1); }, names);
  } else if (step.options.Member("list_users").boolean()) {
    rows.Add("path", kObjects | kVaried, [width](FlowRows& found) {
      std::vector<Vector> parts(width);
      for (size_t i = 0; i < width; ++i) parts[i] = found.Column(i, width);
      return JoinPaths(parts);
    });
  } else {
    // A key of fixed length is much faster to group by than an array.
    std::vector<Shape> parts;
    for (size_t i = 0; i < width; ++i) {
      const auto make = [=](FlowRows& found) { return found.Column(i, width); };
      parts.push_back(rows.Column("path", kAnyText, make, names));
    }
    rows.Add("path", Shape::List(Shape::Kind::kKey, std::move(parts)));
  }
  rows.AddUser(&FlowRows::users);
  rows.Finish(builder, [flows](ColumnBatch& batch) { return flows->Find(batch); });
}

}  // namespace quern
