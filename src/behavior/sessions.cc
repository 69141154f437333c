#include <algorithm>
#include <functional>

#include "behavior/analyses.h"
#include "behavior/event_input.h"
#include "behavior/row_maker.h"
#include "behavior/session_breaks.h"
#include "exec/aggregates/grouping.h"
#include "exec/columns/kernels.h"

namespace quern {
namespace {

constexpr uint32_t kStarts = 1;
constexpr uint32_t kEnds = 2;

// The first and the last row of each session.
struct SessionRows {
  ColumnBatch& events;
  Buffer<uint32_t> firsts;
  Buffer<uint32_t> lasts;

  size_t size() const { return firsts.size(); }
};

class Sessions {
 public:
  Sessions(const EventInput& input, const Value& options)
      : time_column_(input.time().column),
        breaks_(options),
        excluded_(input.Tests(options.Member("exclude"))),
        bounds_(input.Tests(options.Member("bounds"))),
        bounded_(!options.Member("bounds").items().empty()),
        values_(input.Values(options.Member("same"))) {}

  SessionRows Find(ColumnBatch& batch) {
    DropIgnored(batch);
    SessionRows found{batch};
    if (batch.size() == 0) return found;
    Buffer<uint32_t> flags =
        breaks_.Flags(batch.Column(time_column_).numbers, batch.users()->starts);
    const Buffer<uint32_t> values = values_.Number(batch);
    for (size_t row = 1; row < values.size(); ++row) {
      flags[row] |= values[row] != values[row - 1] ? 1 : 0;
    }
    if (bounded_) {
      FindBounded(flags, bounds_.Marks(batch), found);
      return found;
    }
    found.firsts = FindCode(flags, 1);
    found.lasts.resize(found.firsts.size() - 1);
    for (size_t i = 0; i < found.lasts.size(); ++i) found.lasts[i] = found.firsts[i + 1] - 1;
    found.firsts.pop_back();
    return found;
  }

 private:
  void DropIgnored(ColumnBatch& batch) {
    if (!excluded_.possible() && values_.empty()) return;
    Buffer<uint32_t> ignored = excluded_.Marks(batch);
    const Buffer<uint32_t> values = values_.Number(batch);
    for (size_t row = 0; row < values.size(); ++row) {
      ignored[row] |= values_.Defined(values[row]) ? 0 : 1;
    }
    batch = batch.Keep(FindCode(ignored, 0));
  }

  // A start event within a session is one more of its events.
  static void FindBounded(Indexes breaks, Indexes marks, SessionRows& found) {
    for (uint32_t row = 0; row < marks.size(); ++row) {
      if ((marks[row] & kStarts) == 0) continue;
      found.firsts.push_back(row);
      while ((marks[row] & kEnds) == 0 && breaks[row + 1] == 0) ++row;
      found.lasts.push_back(row);
    }
  }

  const uint32_t time_column_;
  const SessionBreaks breaks_;
  const EventTests excluded_;
  const EventTests bounds_;
  const bool bounded_;
  EventValues values_;
};

Vector FirstDefined(const Vector& values, const SessionRows& found) {
  Buffer<uint32_t> rows = found.firsts;
  for (size_t i = 0; i < rows.size(); ++i) {
    while (rows[i] < found.lasts[i] && values.code(rows[i]) <= kNullCode) ++rows[i];
  }
  Vector firsts = values.Take(rows);
  std::ranges::replace(firsts.codes, kUndefinedCode, kNullCode);
  return firsts;
}

}  // namespace

void BuildSessions(Context& context, const Step& step, StageBuilder& builder) {
  const EventInput input(context, step, builder);
  RowMaker<SessionRows> rows(context, builder.output_usage());
  const auto add = [&](std::string name, const Shape& column,
                       Buffer<uint32_t> SessionRows::* edge) {
    const auto make = [id = column.column, edge](SessionRows& found) {
      return found.events.Column(id).Take(found.*edge);
    };
    rows.Add(std::move(name), column.holds, make, column.dictionary);
  };
  rows.AddUser([](SessionRows& found) {
    return Gather(RangeNumbers(found.events.users()->starts), found.firsts);
  });
  add("start", input.time(), &SessionRows::firsts);
  add("end", input.time(), &SessionRows::lasts);
  rows.Add("events", kNumbers, [](SessionRows& found) {
    Vector counts{.numbers = Buffer<double>(found.size())};
    std::ranges::transform(found.firsts, found.lasts, counts.numbers.begin(),
                           [](uint32_t first, uint32_t last) { return last - first + 1; });
    return counts;
  });
  rows.Add("duration", kNumbers | kVaried, [column = input.time().column](SessionRows& found) {
    const Buffer<double>& times = found.events.Column(column).numbers;
    Vector durations{.numbers = Buffer<double>(found.size())};
    std::ranges::transform(
        found.firsts, found.lasts, durations.numbers.begin(),
        [&](uint32_t first, uint32_t last) { return times[last] - times[first]; });
    return durations;
  });
  add("first_event", input.name(), &SessionRows::firsts);
  add("last_event", input.name(), &SessionRows::lasts);

  std::vector<std::pair<std::string, Shape>> properties;
  const Value wanted = step.options.Member("properties");
  for (const Value& property : wanted.items()) {
    const Shape& source = input.key(property.Member("key"));
    const auto make = [column = source.column](SessionRows& found) {
      return FirstDefined(found.events.Column(column), found);
    };
    properties.emplace_back(
        property.Member("name").text(),
        rows.Column("properties", source.holds | kStrings, make, source.dictionary));
  }
  if (!properties.empty()) rows.Add("properties", Shape::Object(std::move(properties)));

  const auto sessions = std::make_shared<Sessions>(input, step.options);
  rows.Finish(builder, [sessions](ColumnBatch& batch) { return sessions->Find(batch); });
}

}  // namespace quern
