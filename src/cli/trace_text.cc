#include "cli/trace_text.h"

#include <algorithm>

#include "base/error.h"
#include "base/units.h"

namespace quern {
namespace {

// A terminal has room for less than the trace holds.
constexpr size_t kShownGroups = 2;
constexpr size_t kShownAccumulators = 3;

uint64_t Whole(const Value& object, std::string_view name) {
  return static_cast<uint64_t>(object.Member(name).number());
}

std::string LineOf(const Value& object) {
  const uint64_t line = Whole(object, "line");
  return line == 0 ? "" : fmt::format(" (line {})", line);
}

std::string FirstArgument(const Value::Array& earlier, size_t shown, uint64_t more, bool by_user) {
  if (by_user) return earlier.empty() ? "undefined" : earlier[0].Member("result").text();
  std::string text = "[";
  for (size_t i = 0; i < shown; ++i)
    text += (i > 0 ? ", " : "") + earlier[i].Member("result").text();
  return text + (more > 0 ? fmt::format(", … {} more]", FormatCount(more)) : "]");
}

void AppendCall(const Value& call, bool by_user, const std::string& indent, std::string& out) {
  const Value::Array earlier = call.Member("accumulators").items();
  const size_t shown = std::min(earlier.size(), kShownAccumulators);
  const uint64_t more = earlier.size() - shown + Whole(call, "accumulators_left_out");
  const uint64_t items = Whole(call, "items");
  out += fmt::format("f({}, [{}]) → {}   (stage {}, task {}, worker {})\n",
                     FirstArgument(earlier, shown, more, by_user),
                     items == 0 ? "" : Counted(items, "item"), call.Member("result").text(),
                     Whole(call, "stage"), Whole(call, "task"), Whole(call, "worker"));
  for (size_t i = 0; i < shown; ++i) {
    const bool last = i + 1 == shown && more == 0;
    out += indent + (last ? "└─ " : "├─ ");
    AppendCall(earlier[i], by_user, indent + (last ? "   " : "│  "), out);
  }
  if (more > 0) out += fmt::format("{}└─ … {}\n", indent, Counted(more, "more call"));
}

void AppendReducer(const Value& reducer, std::string& out) {
  const Value::Array groups = reducer.Member("groups").items();
  const size_t shown = std::min(groups.size(), kShownGroups);
  for (size_t i = 0; i < shown; ++i) {
    const std::string key = groups[i].Member("key").text();
    out += fmt::format("  Calls of the reducer{}{}:\n    ", LineOf(reducer),
                       key.empty() ? "" : " for " + key);
    AppendCall(groups[i].Member("call"), reducer.Member("by_user").boolean(), "    ", out);
  }
  const uint64_t more = groups.size() - shown + Whole(reducer, "groups_left_out");
  if (more > 0) out += fmt::format("  … and for {}\n", Counted(more, "more group"));
}

}  // namespace

std::string TraceText(const Value& trace) {
  const Value::Array steps = trace.Member("steps").items();
  const Value::Array reducers = trace.Member("reducers").items();
  std::string out;
  for (size_t index = 0; index < steps.size(); ++index) {
    const Value& step = steps[index];
    out += fmt::format("{}{}: {}{} out\n", step.Member("label").text(), LineOf(step),
                       index == 0 ? "" : Counted(Whole(step, "rows_in"), "row") + " in, ",
                       Counted(Whole(step, "rows_out"), "row"));
    const Value samples = step.Member("samples");
    for (const Value& sample : samples.items()) out += "    " + sample.text() + "\n";
    for (const Value& reducer : reducers) {
      if (Whole(reducer, "step") == index) AppendReducer(reducer, out);
    }
  }
  return out;
}

}  // namespace quern
