// The methods of strings, numbers, dates and regular expressions.
#include "optimize/grain.h"
#include "optimize/library.h"

namespace quern::optimize {
namespace {

using Class = Object::Class;

// A pattern with any of `flags` keeps its place from one match to the next.
void Match(Interpreter& interpreter, const Values& patterns, std::string_view flags) {
  Heap& heap = interpreter.heap();
  heap.activity().Spend(Cost::kHeavy);
  if (interpreter.script().reads_last_match()) heap.RunUnknown({});
  for (Object* pattern : patterns.objects) {
    if (pattern->is(Class::kRegExp) && pattern->name.find_first_of(flags) != std::string::npos) {
      heap.Change(Values::Of(*pattern));
    }
  }
}

Values AnyData(Interpreter& interpreter) {
  return interpreter.heap().DataIn(interpreter.Allocate(Class::kData));
}

Values MatchResult(Interpreter& interpreter) {
  const Values match = interpreter.ArrayOf(Values::Of(kString | kUndefined));
  interpreter.heap().Put(*match.objects.front(), {.names = {"index", "input", "groups", "indices"}},
                         AnyData(interpreter));
  return match | Values::Of(kNull);
}

Values CallPatternMethod(Interpreter& interpreter, std::string_view name,
                         const Arguments& arguments) {
  Heap& heap = interpreter.heap();
  const Values pattern = arguments.At(0);
  Match(interpreter, pattern, "y");
  // The pattern's own methods get the string and the other argument.
  if (pattern.MayBe(kUnknown) || std::ranges::any_of(pattern.objects, &Object::escaped)) {
    return heap.RunUnknown(arguments.From(0));
  }
  heap.Coerce(pattern);
  Values second = arguments.At(1);
  if (name.starts_with("replace")) {
    heap.Coerce(interpreter.Call(
        second, {.self = interpreter.NoReceiver(), .arguments = {.spread = AnyData(interpreter)}}));
    std::erase_if(second.objects, [](const Object* object) { return object->IsCallable(); });
  }
  heap.Coerce(second);
  if (name == "split") return interpreter.ArrayOf(Values::Of(kString | kUndefined));
  if (name == "match") return MatchResult(interpreter);
  return Values::Of(name == "search" ? kNumber : kString);
}

Types ResultOfStringMethod(std::string_view name) {
  if (IsAmong(name, "includes startsWith endsWith")) return kBoolean;
  if (IsAmong(name, "indexOf lastIndexOf charCodeAt localeCompare")) return kNumber;
  if (name == "codePointAt") return kNumber | kUndefined;
  if (name == "at") return kString | kUndefined;
  const bool gives_text = IsAmong(
      name,
      "charAt concat normalize padEnd padStart repeat slice substr substring toLocaleLowerCase "
      "toLocaleString toLocaleUpperCase toLowerCase toString toUpperCase trim trimEnd trimLeft "
      "trimRight trimStart valueOf");
  return gives_text ? kString : 0;
}

}  // namespace

std::optional<Values> CallStringMethod(Interpreter& interpreter, std::string_view name,
                                       const Invocation& call) {
  const Types types = ResultOfStringMethod(name);
  if (types == 0 && !IsAmong(name, "split match search replace replaceAll")) return std::nullopt;
  if (call.self.empty()) return Values();
  Heap& heap = interpreter.heap();
  heap.activity().Spend(Cost::kModerate);
  const Values times = Convert(
      heap, call.self, [&](Tap& tap) { return ThroughStringMethod(tap, name, call.arguments); });
  if (types == 0) return times | CallPatternMethod(interpreter, name, call.arguments);
  heap.Show(call.arguments.From(0));
  return Values::Of(types);
}

std::optional<Values> CallNumberMethod(Interpreter& interpreter, std::string_view name,
                                       const Invocation& call) {
  if (!IsAmong(name, "toExponential toFixed toLocaleString toPrecision toString valueOf")) {
    return std::nullopt;
  }
  if (call.self.empty()) return Values();
  interpreter.heap().activity().Spend(Cost::kModerate);
  interpreter.heap().Show(call.self | call.arguments.From(0));
  return name == "valueOf" ? call.self : Values::Of(kString);
}

std::optional<Values> CallDateMethod(Interpreter& interpreter, std::string_view name,
                                     const Invocation& call) {
  const std::optional<DateMethod> method = FindDateMethod(name);
  if (!method) return std::nullopt;
  if (call.self.empty()) return Values();
  Heap& heap = interpreter.heap();
  heap.activity().Spend(method->result == kNumber ? Cost::kModerate : Cost::kHeavy);
  heap.Show(call.arguments.From(0));
  if (method->sets) heap.Change(call.self);
  return Values::Of(method->result) | Convert(heap, call.self, [&](Tap& tap) {
           return ThroughDateMethod(tap, name, call.arguments);
         });
}

std::optional<Values> CallRegExpMethod(Interpreter& interpreter, std::string_view name,
                                       const Invocation& call) {
  if (name != "test" && name != "exec") {
    return call.self.empty() ? std::nullopt : std::optional(interpreter.CallUnknown(call));
  }
  if (call.self.empty()) return Values();
  interpreter.heap().Coerce(call.self);
  interpreter.heap().Coerce(call.arguments.From(0));
  Match(interpreter, call.self, "gy");
  return name == "test" ? Values::Of(kBoolean) : MatchResult(interpreter);
}

}  // namespace quern::optimize
