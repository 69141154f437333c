#include "optimize/heap.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/text.h"

namespace quern::optimize {
namespace {

using Class = Object::Class;
using Phase = Activity::Phase;

// JavaScript calls methods of these names without being told to.
bool IsHook(const std::string& name) {
  return name == "toString" || name == "valueOf" || name == "toJSON" || name == "toLocaleString";
}

bool MayBeCallable(const Values& values) {
  return values.MayBe(kUnknown) || std::ranges::any_of(values.objects, &Object::IsCallable);
}

void AddTap(Tap* tap, Values& values) {
  if (tap != nullptr) values.Add(*tap);
}

}  // namespace

Values Object::Own(const std::string& member) const {
  const auto field = fields.find(member);
  return field == fields.end() ? Values() : field->second.values;
}

Heap::Heap(size_t budget, bool trusts_builtins)
    : budget_(budget), trusts_builtins_(trusts_builtins), method_(Make(Class::kMethod)) {}

bool Heap::TakeChanged() { return std::exchange(changed_, false); }

void Heap::Raise(bool& flag) { changed_ |= !std::exchange(flag, true); }

void Heap::Charge(size_t work) {
  if (work > budget_) throw GiveUp();
  budget_ -= work;
}

Values Heap::Number(double number) {
  if (!std::isfinite(number) || (number == 0 && std::signbit(number))) return Values::Of(kNumber);
  const auto [place, added] = numbers_.try_emplace(number);
  if (added) {
    place->second = {.id = next_id_++, .number = number};
    AppendNumber(number, place->second.text);
  }
  return Values::Of(place->second);
}

Values Heap::String(const std::string& text) {
  const auto [place, added] = strings_.try_emplace(text);
  if (added) place->second = {.id = next_id_++, .text = text};
  return Values::Of(place->second);
}

Object& Heap::Make(Class type) {
  changed_ = true;
  return objects_.emplace_back(Object{.id = next_id_++, .type = type, .maker = place_.activity});
}

Tap& Heap::MakeTap(TapTree tree) {
  tree.next_id = &next_id_;
  return taps_.emplace_back(tap_trees_.emplace_back(tree));
}

Values Heap::DataIn(Object& data) {
  Values values = Values::Of(data) | Values::Of(kPrimitive);
  Fill(data, values);
  return values;
}

void Heap::Define(Object& object, const std::string& name, const Values& values) {
  object.fields[name].always_present = true;
  Put(object, Key::Named(name), values);
}

void Heap::Fill(Object& object, const Values& values) {
  Put(object, object.is(Class::kPlain) ? Key::Any() : Key::AnyIndex(), values);
}

void Heap::Put(Object& object, const Key& key, const Values& values) {
  Charge(1 + values.objects.size());
  Keep(values);
  for (const std::string& name : key.names) Grow(object.fields[name].values, values);
  if (key.computed()) Grow(object.unnamed, values);
  Grow(object.contents, values);
  const bool hooks =
      MayBeCallable(values) && (key.any_name || std::ranges::any_of(key.names, IsHook));
  if (hooks || std::ranges::count(key.names, "__proto__") != 0) Escape(Values::Of(object));
  // The members of functions are not followed, but for a constructor's prototype.
  const bool is_prototype = !key.computed() && key.names == std::vector<std::string>{"prototype"};
  if (object.escaped || (object.is(Class::kClosure) && !is_prototype) ||
      object.is(Class::kBuiltin)) {
    Escape(values);
  }
}

Values Heap::Load(const Values& from, const Key& key) {
  Values result;
  if (from.MayBe(kUnknown)) result = RunUnknown({});
  if (from.MayBe(kString)) result.Add(kString | kUndefined);
  if (from.MayBe(kString | kNumber | kBoolean)) {
    if (key.computed()) result.Add(kNumber | kUndefined);
    for (const std::string& name : key.names) LoadNative(name, result);
  }
  for (Object* object : from.objects) LoadFrom(*object, key, result);
  LoadTaps(from, key, result);
  return result;
}

// What a value of a built-in type has under `name`, beside what the script stored there.
void Heap::LoadNative(const std::string& name, Values& result) const {
  result.Add(IsInherited(name) ? kUnknown : kUndefined);
  if (name == "length" || name == "size" || name == "lastIndex") {
    result.Add(kNumber);
  } else if (!IsIndexLike(name)) {
    result.Add(method_);
  }
}

void Heap::LoadFrom(Object& object, const Key& key, Values& result) {
  Charge(1 + key.names.size());
  if (object.is(Class::kGlobal)) Escape(Values::Of(object));
  Read(object);
  // Its prototype is then within reach of whatever gets the result.
  if (object.is(Class::kClosure) &&
      (key.any_name || std::ranges::count(key.names, "prototype") != 0)) {
    Escape(Values::Of(object));
  }
  if (object.escaped || object.type >= Class::kChain) result.Add(kUnknown);
  if (object.is(Class::kRegExp)) result.Add(kPrimitive);
  if (key.computed()) {
    result.Add(object.contents);
    result.Add(key.any_name && object.is(Class::kArray) ? kUndefined | kNumber : kUndefined);
  }
  for (const std::string& name : key.names) {
    // These give the arguments of calls that are under way.
    if (object.is(Class::kClosure) && (name == "arguments" || name == "caller")) throw GiveUp();
    if (object.is(Class::kArray) && name == "length") {
      result.Add(kNumber);
      continue;
    }
    result.Add(object.unnamed);
    const auto field = object.fields.find(name);
    if (field != object.fields.end()) result.Add(field->second.values);
    if (field != object.fields.end() && field->second.always_present) continue;
    if (object.type >= Class::kData) {
      LoadNative(name, result);
    } else {
      result.Add(IsInherited(name) ? kUnknown : kUndefined);
    }
  }
}

void Heap::LoadTaps(const Values& from, const Key& key, Values& result) const {
  for (Tap* tap : from.taps) {
    if (!from.MayBeObject()) {
      tap->Observe();
      continue;
    }
    if (key.computed()) {
      AddTap(activity().sees_stored ? tap->ComputedMember() : tap->AnyMember(), result);
    }
    for (const std::string& name : key.names) {
      AddTap(IsInherited(name) ? tap->AnyMember() : tap->Member(name), result);
    }
  }
}

Values Heap::Contents(const Values& of) {
  Values result;
  Enumerate(of);
  if (of.MayBe(kUnknown)) result.Add(kUnknown);
  if (of.MayBe(kString)) result.Add(kString);
  for (const Object* object : of.objects) {
    result.Add(object->contents);
    if (object->escaped || object->type >= Class::kChain) result.Add(kUnknown);
  }
  if (of.MayBeObject()) {
    for (Tap* tap : of.taps) AddTap(tap->AnyMember(), result);
  }
  return result;
}

void Heap::Store(const Values& into, const Key& key, const Values& values) {
  Change(into);
  if (into.MayBe(kUnknown)) RunUnknown(values);
  for (Object* object : into.objects) {
    if (object == &method_) continue;
    if (object->is(Class::kGlobal) || object->is(Class::kCollection)) Escape(Values::Of(*object));
    Put(*object, key, values);
    // A shorter array has lost items, and a longer one has holes.
    if (object->is(Class::kArray) && std::ranges::count(key.names, "length") != 0) {
      Coerce(values);
      Fill(*object, Values::Of(kUndefined));
    }
  }
  Test(into);
}

void Heap::Read(const Object& object) {
  if (object.escaped) {
    RunUnknown({});
  } else if (object.changed_late && object.maker->phase != Phase::kCallback &&
             object.maker->phase != Phase::kEngine) {
    activity().Taint("reads", place_.node, ", which a callback can change");
  }
}

void Heap::Change(const Values& values) {
  Charge(values.objects.size());
  for (Object* object : values.objects) {
    if (object == &method_) continue;
    if (object->escaped) RunUnknown({});
    if (!activity().IsSetUp()) Raise(object->changed_late);
    if (object->maker != &activity()) {
      activity().Taint("changes", place_.node, ", which outlives the call");
    }
  }
  for (const Tap* tap : values.taps) {
    const bool by_reader = tap->tree().reader == &activity() || activity().phase == Phase::kEscaped;
    if (by_reader && !tap->IsScalar()) tap->tree().changed = true;
  }
}

void Heap::Test(const Values& values) {
  for (Tap* tap : values.taps) tap->Observe();
}

void Heap::Compare(const Values& a, const Values& b) {
  Test(a);
  Test(b);
  if (activity().sees_stored) return;
  Charge(a.objects.size());
  for (Object* object : a.objects) {
    object->compared |= std::ranges::binary_search(b.objects, object->id, {}, &Object::id);
  }
}

void Heap::Coerce(const Values& values) { Reveal(values, false); }

void Heap::Show(const Values& values) { Reveal(values, true); }

// An array's text is made of its items, while an object's is not.
void Heap::Reveal(const Values& values, bool into_objects) {
  if (!values.MayBeObject()) return Test(values);
  if (!trusts_builtins_ && activity().phase != Phase::kEngine) {
    RunUnknown(values);
    return;
  }
  ++visit_;
  std::vector<const Values*> pending = {&values};
  while (!pending.empty()) {
    const Values next = *pending.back();
    pending.pop_back();
    Enumerate(next);
    for (Object* object : next.objects) {
      if (std::exchange(object->visit, visit_) == visit_) continue;
      if (object->is(Class::kClosure) && !into_objects) shows_code_ = true;
      if (into_objects || object->type >= Class::kData) pending.push_back(&object->contents);
    }
  }
}

void Heap::Enumerate(const Values& values) {
  if (!values.MayBeObject()) return Test(values);
  Charge(values.objects.size());
  if (values.MayBe(kUnknown)) RunUnknown({});
  for (Object* object : values.objects) {
    if (object->is(Class::kGlobal)) Escape(Values::Of(*object));
    Read(*object);
  }
  for (Tap* tap : values.taps) tap->ObserveWhole();
}

void Heap::Escape(const Values& values) {
  std::vector<const Values*> pending = {&values};
  while (!pending.empty()) {
    const Values& next = *pending.back();
    pending.pop_back();
    Charge(next.objects.size());
    Keep(next);
    Test(next);
    if (!next.MayBeObject()) continue;
    for (Tap* tap : next.taps) {
      tap->ObserveWhole();
      if (!tap->IsScalar()) tap->tree().changed = true;
    }
    for (Object* object : next.objects) {
      // The engine checks for itself that the built-ins are intact.
      if (object->escaped || object->is(Class::kBuiltin) || object == &method_) continue;
      Raise(object->escaped);
      if (object->is(Class::kClosure)) escaped_closures_.push_back(object);
      pending.push_back(&object->contents);
    }
  }
}

Values Heap::RunUnknown(const Values& values) {
  Escape(values);
  activity().Taint("uses", place_.node, ", which may have effects");
  activity().Spend(Cost::kModerate);
  return Values::Of(kUnknown);
}

void Heap::Keep(const Values& values) {
  for (const Object* object : values.objects) {
    if (object->is(Class::kClosure)) object->maker->keeps_closure = true;
  }
}

}  // namespace quern::optimize
