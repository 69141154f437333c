// The global functions and constructors, and the functions of Math, JSON, Object and the like.
#include <array>
#include <unordered_map>

#include "optimize/grain.h"
#include "optimize/library.h"

namespace quern::optimize {
namespace {

using Class = Object::Class;
using View = Tap::View;
using Model = Values (*)(Interpreter&, const Invocation&);

template <Types kResult, Cost kCost = Cost::kSlight>
Values OfPrimitives(Interpreter& interpreter, const Invocation& call) {
  if (call.constructs) return interpreter.CallUnknown(call);
  interpreter.heap().activity().Spend(kCost);
  interpreter.heap().Coerce(call.arguments.From(0));
  return Values::Of(kResult);
}

Values OfType(Interpreter& interpreter, const Invocation& call) {
  if (call.constructs) return interpreter.CallUnknown(call);
  Heap::Test(call.arguments.From(0));
  interpreter.heap().Compare(call.arguments.At(0), call.arguments.At(1));
  return Values::Of(kBoolean);
}

Values Number(Interpreter& interpreter, const Invocation& call) {
  if (call.constructs) return interpreter.CallUnknown(call);
  return interpreter.library().ToNumber(call.arguments.At(0));
}

Values Floor(Interpreter& interpreter, const Invocation& call) {
  return Values::Of(kNumber) | Convert(interpreter.heap(), call.arguments.At(0), [](Tap& tap) {
           return tap.view() == View::kQuotient ? Truncate(tap, tap.divisor()) : std::nullopt;
         });
}

Values Random(Interpreter& interpreter, const Invocation& /*call*/) {
  Heap& heap = interpreter.heap();
  heap.activity().Taint("calls", heap.place().node, "");
  return Values::Of(kNumber);
}

Values Log(Interpreter& interpreter, const Invocation& call) {
  Heap& heap = interpreter.heap();
  heap.activity().Taint("calls", heap.place().node, "");
  heap.Coerce(call.arguments.From(0));
  heap.Show(call.arguments.From(0));
  return Values::Of(kUndefined);
}

Values Date(Interpreter& interpreter, const Invocation& call) {
  Heap& heap = interpreter.heap();
  heap.activity().Spend(Cost::kHeavy);
  Values date =
      call.constructs ? Values::Of(interpreter.Allocate(Class::kDate)) : Values::Of(kString);
  if (!call.constructs || call.arguments.MayHave(1)) {
    heap.Coerce(call.arguments.From(0));
    return date;
  }
  return date | Convert(heap, call.arguments.At(0), [](Tap& tap) -> Conversion {
           if (tap.view() > View::kShifted && tap.view() != View::kDate) return std::nullopt;
           return &tap.As(View::kDate);
         });
}

Values RegExp(Interpreter& interpreter, const Invocation& call) {
  const Values source = call.arguments.At(0);
  const Values flags = call.arguments.At(1);
  // Without `new`, it may give back the pattern that it was given.
  if (!call.constructs && source.MayBeObject()) return interpreter.CallUnknown(call);
  interpreter.heap().Coerce(source | flags);
  Object& pattern = interpreter.Allocate(Class::kRegExp);
  const auto is_pattern = [](const Object* object) { return object->is(Class::kRegExp); };
  const bool plain =
      flags.IsOnly(kUndefined)
          ? !source.MayBe(kUnknown) && std::ranges::none_of(source.objects, is_pattern)
          : flags.AsConstant() != nullptr &&
                flags.AsConstant()->text.find_first_of("gy") == std::string::npos;
  if (!plain && !flags.empty()) pattern.name = "gy";
  return Values::Of(pattern);
}

Values Error(Interpreter& interpreter, const Invocation& call) {
  interpreter.heap().Coerce(call.arguments.At(0));
  interpreter.heap().Escape(call.arguments.From(1));
  return Values::Of(kUnknown);
}

Values Set(Interpreter& interpreter, const Invocation& call) {
  Object& set = interpreter.Allocate(Class::kSet);
  const Values items = interpreter.Iterate(call.arguments.At(0));
  interpreter.heap().Compare(items, items);
  interpreter.heap().Fill(set, items);
  return Values::Of(set);
}

Values Map(Interpreter& interpreter, const Invocation& call) {
  Object& map = interpreter.Allocate(Class::kMap);
  const Values entries = interpreter.Iterate(call.arguments.At(0));
  const Values keys = interpreter.Get(entries, Key::Named("0"));
  interpreter.heap().Compare(keys, keys);
  interpreter.heap().Put(map, Key::Named(kMapKeys), keys);
  interpreter.heap().Fill(map, interpreter.Get(entries, Key::Named("1")));
  return Values::Of(map);
}

Values Array(Interpreter& interpreter, const Invocation& call) {
  Heap::Test(call.arguments.From(0));
  return interpreter.ArrayOf(call.arguments.From(0) | Values::Of(kUndefined));
}

Values ArrayFrom(Interpreter& interpreter, const Invocation& call) {
  const Values items = interpreter.Iterate(call.arguments.At(0)) | Values::Of(kUndefined);
  const Values mapper = call.arguments.At(1);
  const Values results = interpreter.Call(
      mapper, {.self = call.arguments.At(2), .arguments = {{items, Values::Of(kNumber)}}});
  return interpreter.ArrayOf(mapper.MayBe(kUndefined) ? results | items : results);
}

Values Keys(Interpreter& interpreter, const Invocation& call) {
  interpreter.heap().Enumerate(call.arguments.At(0));
  return interpreter.ArrayOf(Values::Of(kString));
}

Values ValuesOf(Interpreter& interpreter, const Invocation& call) {
  return interpreter.ArrayOf(interpreter.heap().Contents(call.arguments.At(0)));
}

Values Entries(Interpreter& interpreter, const Invocation& call) {
  const Values values = interpreter.heap().Contents(call.arguments.At(0));
  return interpreter.ArrayOf(PairOf(interpreter, Values::Of(kString), values));
}

Values FromEntries(Interpreter& interpreter, const Invocation& call) {
  const Values entries = interpreter.Iterate(call.arguments.At(0));
  interpreter.heap().Coerce(interpreter.Get(entries, Key::Named("0")));
  Object& object = interpreter.Allocate(Class::kPlain);
  interpreter.heap().Fill(object, interpreter.Get(entries, Key::Named("1")));
  return Values::Of(object);
}

Values Assign(Interpreter& interpreter, const Invocation& call) {
  Heap& heap = interpreter.heap();
  Object& members = interpreter.Allocate(Class::kPlain);
  interpreter.library().CopyMembers(call.arguments.From(1), members);
  const Values target = call.arguments.At(0);
  // _.defaults looks at what is there.
  heap.Enumerate(target);
  heap.Store(target, Key::Any(), members.unnamed);
  for (const auto& [name, field] : members.fields)
    heap.Store(target, Key::Named(name), field.values);
  return target;
}

Values Freeze(Interpreter& interpreter, const Invocation& call) {
  interpreter.heap().Enumerate(call.arguments.At(0));
  interpreter.heap().Change(call.arguments.At(0));
  return call.arguments.At(0);
}

Values Create(Interpreter& interpreter, const Invocation& call) {
  if (!call.arguments.From(0).IsOnly(kNull)) return interpreter.CallUnknown(call);
  return Values::Of(interpreter.Allocate(Class::kPlain));
}

Values HasOwn(Interpreter& interpreter, const Invocation& call) {
  return interpreter.library().TestPresence(call.arguments.At(0), call.arguments.At(1));
}

Values HasOwnProperty(Interpreter& interpreter, const Invocation& call) {
  return interpreter.library().TestPresence(call.self, call.arguments.At(0));
}

Values TypeTag(Interpreter& interpreter, const Invocation& call) {
  interpreter.heap().Enumerate(call.self);
  return Values::Of(kString);
}

Values Parse(Interpreter& interpreter, const Invocation& call) {
  if (call.arguments.MayHave(1)) return interpreter.CallUnknown(call);
  OfPrimitives<0, Cost::kHeavy>(interpreter, call);
  return interpreter.heap().DataIn(interpreter.Allocate(Class::kData));
}

Values Stringify(Interpreter& interpreter, const Invocation& call) {
  if (call.arguments.At(1).MayBeObject()) return interpreter.CallUnknown(call);
  interpreter.heap().activity().Spend(Cost::kHeavy);
  interpreter.heap().Show(call.arguments.From(0));
  return Values::Of(kString | kUndefined);
}

Values Unknown(Interpreter& interpreter, const Invocation& call) {
  return interpreter.CallUnknown(call);
}

Model FindModel(std::string_view name) {
  // Each entry has one or more names.
  static constexpr auto kModels = std::to_array<std::pair<std::string_view, Model>>({
      {"Math.abs Math.acos Math.asin Math.atan Math.atan2 Math.cbrt Math.ceil Math.cos Math.exp "
       "Math.fround Math.hypot Math.imul Math.log Math.log10 Math.log1p Math.log2 Math.max "
       "Math.min Math.pow Math.round Math.sign Math.sin Math.sqrt Math.tan Math.trunc Date.now",
       OfPrimitives<kNumber>},
      {"parseInt parseFloat Number.parseInt Number.parseFloat Date.UTC",
       OfPrimitives<kNumber, Cost::kModerate>},
      {"Date.parse", OfPrimitives<kNumber, Cost::kHeavy>},
      {"isNaN isFinite", OfPrimitives<kBoolean>},
      {"String String.fromCharCode String.fromCodePoint", OfPrimitives<kString>},
      {"decodeURI decodeURIComponent encodeURI encodeURIComponent escape unescape",
       OfPrimitives<kString, Cost::kHeavy>},
      {"Boolean Array.isArray Number.isFinite Number.isInteger Number.isNaN Number.isSafeInteger "
       "Object.is",
       OfType},
      {"console.debug console.error console.info console.log console.warn", Log},
      {"Error RangeError TypeError", Error},
      {"Number", Number},
      {"Math.floor", Floor},
      {"Math.random", Random},
      {"Date", Date},
      {"RegExp", RegExp},
      {"Set", Set},
      {"Map", Map},
      {"Array Array.of", Array},
      {"Array.from", ArrayFrom},
      {"Object", Unknown},
      {"Object.keys Object.getOwnPropertyNames", Keys},
      {"Object.values", ValuesOf},
      {"Object.entries", Entries},
      {"Object.fromEntries", FromEntries},
      {"Object.assign", Assign},
      {"Object.freeze", Freeze},
      {"Object.create", Create},
      {"Object.hasOwn", HasOwn},
      {"Object.prototype.hasOwnProperty", HasOwnProperty},
      {"Object.prototype.toString", TypeTag},
      {"JSON.parse", Parse},
      {"JSON.stringify", Stringify},
  });
  for (const auto& [names, model] : kModels) {
    if (IsAmong(name, names)) return model;
  }
  return nullptr;
}

}  // namespace

bool IsStandardFunction(std::string_view name) { return FindModel(name) != nullptr; }

Values CallStandardFunction(Interpreter& interpreter, std::string_view name,
                            const Invocation& call) {
  return FindModel(name)(interpreter, call);
}

}  // namespace quern::optimize
