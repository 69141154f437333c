#include "optimize/rewrite.h"

#include <algorithm>

namespace quern::optimize {
namespace {

// Coarser grains are days, hours and the offsets of time zones.
constexpr int64_t kFinestGrain = 15 * kMinute;

}  // namespace

bool MayRewrite(Interpreter& interpreter) {
  return !interpreter.script().uses_reserved_names() && !interpreter.inspects_errors() &&
         !interpreter.heap().shows_code();
}

Values ValuesIn(Interpreter& interpreter, const Slot& slot, const Node& expression) {
  Values values;
  const std::vector<Frame*> frames = interpreter.FramesOf(*expression.function);
  for (Frame* frame : frames) {
    if (frame->activity != &slot.activity()) continue;
    values.Add(
        interpreter.Within(*frame, &expression, [&] { return interpreter.Evaluate(expression); }));
  }
  return values;
}

bool HasFewValues(const Usage& usage) {
  if (usage.whole || usage.computed_members) return false;
  return std::ranges::all_of(usage.members, [](const auto& entry) {
    const auto& [name, member] = entry;
    if (name == "time" || name == "last_seen") return IsCoarse(member.grain);
    if (name == "properties") return !member.whole && !member.computed_members;
    return name == "event" || name == "user" ? HasFewValues(member) : name != "distinct_id";
  });
}

bool IsLikelyTabulated(const Slot& slot, const CallbackFacts& facts) {
  const bool gives_objects = slot.use == Slot::Use::kMap && slot.result.MayBeObject();
  return facts.pure && slot.on_records && HasFewValues(facts.input) && !gives_objects;
}

bool IsCoarse(int64_t grain) { return grain >= kFinestGrain; }

Values Settle(Interpreter& interpreter, Frame& frame, const Node& node,
              const std::function<Values()>& work) {
  Values result;
  do {
    result = interpreter.Within(frame, &node, work);
  } while (interpreter.heap().TakeChanged());
  return result;
}

}  // namespace quern::optimize
