#include "unit/optimize/sample.h"

namespace quern {
namespace {

// V8 places a function at its parameters, unless it is an arrow.
std::vector<Callback> TakeMarks(std::string& script) {
  std::vector<Callback> callbacks;
  for (size_t at = script.find('@'); at != std::string::npos; at = script.find('@', at)) {
    script.erase(at, 1);
    const bool is_arrow = !std::string_view(script).substr(at).starts_with("function");
    callbacks.push_back({.position = is_arrow ? at : script.find('(', at)});
  }
  return callbacks;
}

Step MakeStep(char letter, uint32_t& next) {
  using enum Step::Kind;
  const auto callback = [&next] {
    return Accessor{.kind = Accessor::Kind::kCallback, .callback = next++};
  };
  const auto custom = [&next] {
    return Reducer{.kind = Reducer::Kind::kCustom, .callback = next++};
  };
  switch (letter) {
    case 'f':
      return {.kind = kFilter, .accessor = callback()};
    case 'm':
      return {.kind = kMap, .accessor = callback()};
    case 's':
      return {.kind = kSortAscending, .accessor = callback()};
    case 'g':
      return {.kind = kGroupBy, .keys = {callback()}, .reducers = {{}}};
    case 'u':
      return {.kind = kGroupByUser, .reducers = {custom()}};
    case 'r':
      return {.kind = kReduce, .reducers = {custom()}};
    case 'b':
      return {.kind = kGroupByUser, .reducers = {{Reducer::Kind::kMinBy, callback()}}};
    case 'a':
      return {.kind = kGroupByUser, .reducers = {{Reducer::Kind::kAny}}};
    case 'l':
      return {.kind = kFlatten};
    default:
      return {.kind = kReduce, .reducers = {{}}};
  }
}

}  // namespace

Sample MakeSample(std::string_view steps, std::string_view script) {
  Sample sample = {.script = std::string(script)};
  sample.plan.callbacks = TakeMarks(sample.script);
  uint32_t next = 0;
  for (const char letter : steps) {
    if (letter == 'P' || letter == 'J') {
      sample.plan.source.kind = letter == 'P' ? Source::Kind::kPeople : Source::Kind::kJoin;
    } else if (letter == 'R') {
      sample.plan.source.from = 0;
    } else {
      sample.plan.steps.push_back(MakeStep(letter, next));
    }
  }
  return sample;
}

Analysis Analyse(std::string_view steps, std::string_view script, OptimizeLevel level) {
  const Sample sample = MakeSample(steps, script);
  return Optimize(sample.script, sample.plan, level);
}

std::string Query(std::string_view callbacks, std::string_view prelude) {
  return std::string(prelude) + "\nfunction main() { return Events().steps(" +
         std::string(callbacks) + "); }";
}

}  // namespace quern
