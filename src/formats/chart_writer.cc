#include "formats/chart_writer.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <span>
#include <utility>
#include <vector>

#include "base/display.h"
#include "base/error.h"
#include "base/json.h"
#include "base/units.h"

namespace quern {
namespace {

using Records = std::span<const Value>;
using Cells = std::vector<std::string>;

constexpr size_t kMostBytes = 4 << 20;
constexpr size_t kGap = 2;

double NumberOf(const Value& row, std::string_view field) {
  const Value value = row.Member(field);
  return value.is(Value::Kind::kNumber) ? value.number() : NAN;
}

std::string Shown(const Value& value) {
  return EscapeControls(value.is(Value::Kind::kString) ? value.text() : ToJson(value));
}

std::string Count(double count) { return FormatCount(static_cast<uint64_t>(count)); }

std::string Percent(double share) {
  return std::isfinite(share) ? fmt::format("{:.1f}%", share * 100) : "";
}

std::string Duration(double milliseconds) {
  return std::abs(milliseconds) < 1e15
             ? FormatDuration(std::chrono::milliseconds(std::llround(milliseconds)))
             : "";
}

std::vector<size_t> Widths(const std::vector<Cells>& lines) {
  std::vector<size_t> widths;
  for (const Cells& cells : lines) {
    widths.resize(std::max(widths.size(), cells.size()));
    for (size_t i = 0; i < cells.size(); ++i)
      widths[i] = std::max(widths[i], DisplayWidth(cells[i]));
  }
  return widths;
}

size_t TotalWidth(const std::vector<Cells>& lines) {
  size_t total = 0;
  for (const size_t width : Widths(lines)) total += width + kGap;
  return total;
}

// The first `texts` columns are aligned left, and the rest right.
std::string Align(const std::vector<Cells>& lines, size_t texts) {
  const std::vector<size_t> widths = Widths(lines);
  std::string out;
  for (const Cells& cells : lines) {
    for (size_t i = 0; i < cells.size(); ++i) {
      const std::string padding(widths[i] - DisplayWidth(cells[i]), ' ');
      out.append(i < texts ? cells[i] + padding : padding + cells[i]).append(kGap, ' ');
    }
    out.erase(out.find_last_not_of(' ') + 1) += '\n';
  }
  return out;
}

std::string Bar(double share, size_t width) {
  const double bounded = share > 0 ? std::min(share, 1.0) : 0;
  const auto filled = static_cast<size_t>(std::ceil((bounded * static_cast<double>(width)) - 0.5));
  std::string bar;
  for (size_t i = 0; i < width; ++i) bar += i < filled ? "█" : "░";
  return bar;
}

std::string DrawFunnel(Records steps, size_t width) {
  constexpr size_t kShortestBar = 8;
  constexpr size_t kLongestBar = 40;
  constexpr size_t kBarColumn = 2;
  std::vector<Cells> lines = {{"step", "event", "", "users", "of first", "of previous"}};
  std::vector<std::string> times;
  for (const auto& [name, value] : steps[0].fields()) {
    if (name == "median_time" || name.starts_with('p')) times.push_back(name);
  }
  for (const std::string& name : times) lines[0].push_back(name.substr(0, name.rfind('_')));
  for (const Value& step : steps) {
    Cells& cells = lines.emplace_back(
        Cells{Shown(step.Member("step")), Shown(step.Member("event")), "",
              Count(NumberOf(step, "users")), Percent(NumberOf(step, "conversion")),
              NumberOf(step, "step") > 1 ? Percent(NumberOf(step, "step_conversion")) : ""});
    for (const std::string& name : times) cells.push_back(Duration(NumberOf(step, name)));
  }
  const size_t room =
      std::clamp(width - std::min(width, TotalWidth(lines)), kShortestBar, kLongestBar);
  for (size_t i = 0; i < steps.size(); ++i) {
    lines[i + 1][kBarColumn] = Bar(NumberOf(steps[i], "conversion"), room);
  }
  return Align(lines, kBarColumn + 1);
}

// Periods that do not fit go on in further triangles.
std::string AlignInParts(const std::vector<Cells>& lines, size_t width) {
  constexpr size_t kLeading = 2;
  const std::vector<size_t> widths = Widths(lines);
  std::string out;
  for (size_t first = kLeading, end = first; first < widths.size(); first = end) {
    size_t used = widths[0] + kGap + widths[1];
    while (end < widths.size() && ((used += kGap + widths[end]) <= width || end == first)) ++end;
    std::vector<Cells> part;
    for (const Cells& cells : lines) {
      Cells shown(cells.begin(), cells.begin() + kLeading);
      shown.insert(shown.end(), cells.data() + first, cells.data() + end);
      const bool blank = std::all_of(shown.begin() + kLeading, shown.end(),
                                     [](const std::string& cell) { return cell.empty(); });
      if (!blank || first == kLeading) part.push_back(std::move(shown));
    }
    out += (out.empty() ? "" : "\n") + Align(part, 1);
  }
  return out;
}

std::string DrawRetention(Records cells, size_t width) {
  struct Pooled {
    size_t column = 0;
    double users = 0;
    double size = 0;
  };
  std::map<double, Pooled> periods;
  for (const Value& cell : cells) periods.try_emplace(NumberOf(cell, "period"));
  std::vector<Cells> lines = {{"cohort", "size"}};
  for (auto& [period, pooled] : periods) {
    pooled.column = lines[0].size();
    lines[0].push_back(Count(period) + " ");
  }
  std::map<std::string, size_t> cohorts;
  for (const Value& cell : cells) {
    const auto [cohort, added] = cohorts.try_emplace(Shown(cell.Member("cohort")), lines.size());
    const double size = NumberOf(cell, "size");
    if (added) lines.emplace_back(Cells{cohort->first, Count(size)}).resize(lines[0].size());
    Pooled& pooled = periods.at(NumberOf(cell, "period"));
    const double users = NumberOf(cell, "users");
    const bool complete = cell.Member("complete") == Value::Bool(true);
    if (complete || users > 0) {
      lines[cohort->second][pooled.column] = Percent(users / size) + (complete ? " " : "*");
    }
    pooled.users += complete ? users : 0;
    pooled.size += complete ? size : 0;
  }
  Cells& average = lines.emplace_back(Cells{"average", ""});
  for (const auto& [period, pooled] : periods) {
    average.push_back(pooled.size > 0 ? Percent(pooled.users / pooled.size) + " " : "");
  }
  return AlignInParts(lines, width);
}

struct Chart {
  std::vector<std::string> fields;  // After those of the heading.
  std::vector<std::string> counts;  // Those of them that must be counts.
  bool more_times;                  // Whether fields that end in "_time" may follow.
  std::string (*draw)(Records, size_t);
  std::string_view legend;

  bool Fits(const Value& row) const {
    if (!row.is(Value::Kind::kObject)) return false;
    std::vector<std::string> names;
    for (const auto& [name, value] : row.fields()) {
      const bool time = more_times && name.ends_with("_time");
      if (name != "segment" && name != "day" && !time) names.push_back(name);
    }
    return names == fields && std::ranges::all_of(counts, [&](const std::string& name) {
             return NumberOf(row, name) >= 0 && NumberOf(row, name) < 1e18;
           });
  }
};

const Chart* ChartFor(const Value& row) {
  static const std::vector<Chart> kCharts = {
      {{"step", "event", "users", "conversion", "step_conversion"},
       {"users"},
       true,
       DrawFunnel,
       ""},
      {{"cohort", "period", "size", "users", "complete"},
       {"period", "size", "users"},
       false,
       DrawRetention,
       "\n* unfinished. The average pools the users of finished periods.\n"}};
  const auto found =
      std::ranges::find_if(kCharts, [&](const Chart& chart) { return chart.Fits(row); });
  return found == kCharts.end() ? nullptr : &*found;
}

std::string Heading(const Value& row) {
  std::string heading;
  for (const auto& [name, value] : row.fields()) {
    if (name != "segment" && name != "day") continue;
    heading += (heading.empty() ? "" : ", ") + name + " " + Shown(value);
  }
  return heading.empty() ? "" : heading + "\n";
}

class ChartWriter : public ResultWriter {
 public:
  ChartWriter(ByteSink sink, size_t width, std::unique_ptr<ResultWriter> table)
      : sink_(std::move(sink)), width_(width), table_(std::move(table)) {}

  void Write(std::string lines) override {
    bytes_ += lines.size();
    for (std::string_view rest = lines; possible_ && !rest.empty();) {
      const std::string_view line = rest.substr(0, rest.find('\n'));
      rest.remove_prefix(line.size() + 1);
      possible_ = bytes_ <= kMostBytes && Add(line);
    }
    table_->Write(std::move(lines));
  }

  void Finish() override {
    if (!possible_ || rows_.empty()) return table_->Finish();
    for (Records rest = rows_; !rest.empty();) {
      const std::string heading = Heading(rest[0]);
      const auto end =
          std::ranges::find_if(rest, [&](const Value& row) { return Heading(row) != heading; });
      sink_((rest.size() == rows_.size() ? "" : "\n") + heading +
            chart_->draw({rest.begin(), end}, width_));
      rest = {end, rest.end()};
    }
    sink_(chart_->legend);
  }

 private:
  bool Add(std::string_view line) {
    if (line.find("\"users\":") == std::string_view::npos) return false;
    try {
      rows_.push_back(ParseJson(line));
    } catch (const Error&) {
      return false;  // It is nested too deeply.
    }
    if (chart_ == nullptr) chart_ = ChartFor(rows_.back());
    return chart_ != nullptr && chart_->Fits(rows_.back());
  }

  const ByteSink sink_;
  const size_t width_;
  const std::unique_ptr<ResultWriter> table_;
  bool possible_ = true;
  size_t bytes_ = 0;
  const Chart* chart_ = nullptr;
  std::vector<Value> rows_;
};

}  // namespace

std::unique_ptr<ResultWriter> MakeChartWriter(ByteSink sink, size_t width,
                                              std::unique_ptr<ResultWriter> table) {
  return std::make_unique<ChartWriter>(std::move(sink), width, std::move(table));
}

}  // namespace quern
