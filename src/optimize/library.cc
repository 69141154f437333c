#include "optimize/library.h"

#include <algorithm>
#include <array>

#include "optimize/grain.h"

namespace quern::optimize {
namespace {

using Class = Object::Class;

constexpr std::string_view kNamespaces =
    "Math JSON console _ mixpanel mixpanel.reducer quern quern.reducer Object.prototype";

constexpr std::string_view kUnmodelledGlobals =
    "AggregateError ArrayBuffer AsyncDisposableStack Atomics BigInt BigInt64Array BigUint64Array "
    "DataView DisposableStack EvalError FinalizationRegistry Float16Array Float32Array "
    "Float64Array Int16Array Int32Array Int8Array Intl Iterator Promise Proxy ReferenceError "
    "Reflect SharedArrayBuffer SuppressedError Symbol SyntaxError Temporal URIError Uint16Array "
    "Uint32Array Uint8Array Uint8ClampedArray WeakMap WeakRef WeakSet WebAssembly";

bool IsQueryFunction(std::string_view name) {
  const bool reducer = IsAmong(name.substr(0, name.rfind('.')), "mixpanel.reducer quern.reducer") &&
                       std::ranges::count(name, '.') == 2;
  return reducer ||
         IsAmong(name,
                 "Events People join mixpanel.numeric_bucket mixpanel.to_number mixpanel.to_string "
                 "mixpanel.to_boolean mixpanel.slice mixpanel.multiple_keys quern.files "
                 "quern.sqlite quern.from quern.reader");
}

bool IsModelled(std::string_view name) {
  return IsAmong(name, kNamespaces) || IsQueryFunction(name) || IsStandardFunction(name) ||
         (name.starts_with("_.") && IsUnderscoreFunction(name.substr(2)));
}

// These compile strings, whose code can name any global.
bool CompilesText(std::string_view name) { return IsAmong(name, "Function eval _.template"); }

// The receivers that each part of the library takes. Stored data can be of several types.
struct MethodFamily {
  Types primitives;
  Class type;
  Class other_type;
  decltype(&CallArrayMethod) call;
};

constexpr auto kFamilies = std::to_array<MethodFamily>({
    {0, Class::kArray, Class::kData, CallArrayMethod},
    {0, Class::kSet, Class::kMap, CallKeyedMethod},
    {0, Class::kDate, Class::kData, CallDateMethod},
    {0, Class::kRegExp, Class::kRegExp, CallRegExpMethod},
    {kString, Class::kPlain, Class::kPlain, CallStringMethod},
    {kNumber | kBoolean, Class::kPlain, Class::kPlain, CallNumberMethod},
});

}  // namespace

bool IsAmong(std::string_view name, std::string_view list) {
  if (name.empty() || name.find(' ') != std::string_view::npos) return false;
  for (size_t at = list.find(name); at != std::string_view::npos; at = list.find(name, at + 1)) {
    const size_t end = at + name.size();
    if ((at == 0 || list[at - 1] == ' ') && (end == list.size() || list[end] == ' ')) return true;
  }
  return false;
}

Values PairOf(Interpreter& interpreter, const Values& first, const Values& second) {
  constexpr int kPairPart = 7;
  Object& pair = interpreter.Allocate(Class::kArray, kPairPart);
  interpreter.heap().Define(pair, "0", first);
  interpreter.heap().Define(pair, "1", second);
  return Values::Of(pair);
}

Library::Library(Interpreter& interpreter, Activity& top_level)
    : interpreter_(interpreter), heap_(interpreter.heap()) {
  for (Values* values : {&params_, &time_buckets_}) {
    Object& data = heap_.Make(Class::kData);
    data.maker = &top_level;
    *values = heap_.DataIn(data);
  }
}

Values Library::Builtin(const std::string& name) {
  Object*& builtin = builtins_[name];
  if (builtin == nullptr) {
    builtin = &heap_.Make(Class::kBuiltin);
    builtin->name = name;
    builtin->maker = &heap_.engine();
  }
  return Values::Of(*builtin);
}

std::optional<Values> Library::Global(std::string_view name) {
  if (name == "undefined") return Values::Of(kUndefined);
  if (name == "NaN" || name == "Infinity") return Values::Of(kNumber);
  if (name == "params") return params_;
  if (name == "globalThis") return Values::Of(interpreter_.environment().global());
  if (IsModelled(name)) return Builtin(std::string(name));
  if (CompilesText(name)) interpreter_.environment().ExposeAll();
  if (CompilesText(name) || IsAmong(name, kUnmodelledGlobals)) return Values::Of(kUnknown);
  return std::nullopt;
}

Values Library::Member(const Object& builtin, const std::string& name) {
  const std::string path = builtin.name + "." + name;
  if (CompilesText(path)) interpreter_.environment().ExposeAll();
  if (!builtin.fields.contains(name) && builtin.unnamed.empty()) {
    if (IsModelled(path)) return Builtin(path);
    if (builtin.name == "mixpanel" && name.ends_with("_time_buckets")) return time_buckets_;
    if (IsAmong(path,
                "Math.E Math.LN10 Math.LN2 Math.PI Number.EPSILON Number.MAX_SAFE_INTEGER "
                "Number.MAX_VALUE Number.MIN_SAFE_INTEGER Number.MIN_VALUE Number.NaN "
                "Number.NEGATIVE_INFINITY Number.POSITIVE_INFINITY")) {
      return Values::Of(kNumber);
    }
  }
  return heap_.RunUnknown({});
}

Values Library::CallFunction(const std::string& name, const Invocation& call) {
  if (IsQueryFunction(name)) return CallQueryFunction(name, call);
  if (!heap_.trusts_builtins()) return interpreter_.CallUnknown(call);
  if (name == "_") return interpreter_.CallUnknown(call);
  if (name.starts_with("_.")) return CallUnderscore(interpreter_, name.substr(2), call.arguments);
  return IsStandardFunction(name) ? CallStandardFunction(interpreter_, name, call) : Values();
}

// The plan says how the functions that these are given will be called.
Values Library::CallQueryFunction(const std::string& name, const Invocation& call) {
  if (heap_.activity().phase == Activity::Phase::kCallback) return interpreter_.CallUnknown(call);
  if (IsAmong(name, "quern.from quern.reader")) heap_.Escape(call.arguments.From(0));
  if (!name.starts_with("mixpanel") && !name.starts_with("quern.reducer"))
    return Values::Of(interpreter_.Allocate(Class::kCollection));
  Object& recipe = interpreter_.Allocate(Class::kRecipe);
  heap_.Fill(recipe, call.arguments.From(0));
  return Values::Of(recipe);
}

Values Library::CallMethod(const std::string& name, const Invocation& call) {
  Values result;
  Values rest = call.self;
  std::erase_if(rest.objects, [&](Object* object) {
    if (object->is(Class::kCollection)) {
      result.Add(CallQueryFunction("Events", call));
    } else if (object->is(Class::kChain)) {
      result.Add(CallChainMethod(interpreter_, *object, name, call.arguments));
    } else if (!object->is(Class::kMethod) || IsAmong(name, "call apply bind")) {
      return false;
    }
    return true;
  });
  if (rest.IsOnly(kNullish | kUnknown)) return result;
  if (!heap_.trusts_builtins() || interpreter_.script().added_methods().contains(name)) {
    return result | interpreter_.CallUnknown(call);
  }

  bool known = false;
  for (const MethodFamily& family : kFamilies) {
    Invocation own = {.self = Values::Of(rest.types & family.primitives),
                      .arguments = call.arguments};
    for (Object* object : rest.objects) {
      if (object->is(family.type) || object->is(family.other_type)) own.self.Add(*object);
    }
    if (!own.self.empty()) own.self.taps = rest.taps;
    const std::optional<Values> values = family.call(interpreter_, name, own);
    known = known || values.has_value();
    if (values) result.Add(*values);
  }
  // The error for a receiver of the wrong type depends only on that type.
  for (Tap* tap : rest.taps) {
    if (!tap->IsTime()) tap->Observe();
  }
  return known ? result : result | interpreter_.CallUnknown(call);
}

Values Library::CallHasOwnProperty(const Invocation& call) {
  const std::string name = "hasOwnProperty";
  const bool replaced = std::ranges::any_of(call.self.objects, [&name](const Object* object) {
    return object->escaped || object->fields.contains(name);
  });
  if (replaced || !heap_.trusts_builtins()) {
    return interpreter_.Call(heap_.Load(call.self, Key::Named(name)), call) |
           interpreter_.CallUnknown(call);
  }
  // A record may have a property of this name, which is not a function.
  for (Tap* tap : call.self.taps) tap->Member(name);
  return TestPresence(call.self, call.arguments.At(0));
}

Values Library::TestPresence(const Values& subject, const Values& key) {
  heap_.Coerce(key);
  const Node* node = heap_.place().node;
  auto test = std::ranges::find(presence_tests_, node, &PresenceTest::node);
  if (test == presence_tests_.end()) test = presence_tests_.insert(test, {.node = node});
  heap_.Charge(presence_tests_.size() / 16);
  test->subject.Add(subject);
  const bool is_stored =
      subject.types == 0 && std::ranges::all_of(subject.objects, [](auto* object) {
        return object->is(Class::kProperties);
      });
  test->rewritable = test->rewritable && is_stored && !key.MayBe(kUnknown);
  if (test->rewritable) {
    Heap::Test(heap_.Load(subject, Key::Of(key)));
  } else {
    heap_.Enumerate(subject);
  }
  return Values::Of(kBoolean);
}

Values Library::ItemsOf(const Values& iterable) {
  Values items;
  Values rest = iterable;
  std::erase_if(rest.objects, [&](Object* object) {
    if (!object->is(Class::kMap) || object->escaped) return false;
    heap_.Read(*object);
    items.Add(PairOf(interpreter_, object->Own(kMapKeys), object->unnamed));
    return true;
  });
  return items | heap_.Contents(rest);
}

Values Library::ToNumber(const Values& values) {
  return Values::Of(kNumber) | Convert(heap_, values, [](Tap& tap) -> Conversion {
           if (tap.view() == Tap::View::kDate) return &tap.As(Tap::View::kShifted);
           return tap.view() < Tap::View::kDate ? Conversion(&tap) : std::nullopt;
         });
}

void Library::CopyMembers(const Values& from, Object& into) {
  Values rest = from;
  std::erase_if(rest.objects, [&](Object* object) {
    if (object->type > Class::kRecord || object->escaped || object == &into) return false;
    heap_.Read(*object);
    heap_.Fill(into, object->unnamed);
    for (const auto& [name, field] : object->fields)
      heap_.Put(into, Key::Named(name), field.values);
    return true;
  });
  heap_.Enumerate(from);
  for (Tap* tap : from.taps) {
    if (Tap* member = from.MayBeObject() ? tap->AnyMember() : nullptr) {
      heap_.Fill(into, {.taps = {member}});
    }
  }
  rest.taps.clear();
  heap_.Fill(into, heap_.Contents(rest));
}

}  // namespace quern::optimize
