// The interpreter's expressions, other than calls.
#include <algorithm>

#include "optimize/grain.h"
#include "optimize/interpreter.h"
#include "optimize/library.h"
#include "optimize/literals.h"
#include "optimize/operators.h"

namespace quern::optimize {
namespace {

using Class = Object::Class;

bool IsDateTap(const Tap* tap) { return tap->view() == Tap::View::kDate; }

// The unit of `time - time % unit`, or null.
const Node* RoundingUnit(const Node& node) {
  const Node& time = node.Get(Role::kLeft);
  const Node& remainder = node.Get(Role::kRight);
  const bool rounds = node.token == "-" && remainder.token == "%" &&
                      remainder.Get(Role::kLeft).text == time.text && IsPlainRead(time);
  return rounds ? &remainder.Get(Role::kRight) : nullptr;
}

}  // namespace

Values Interpreter::Evaluate(const Node& expression) {
  const Visit visit(*this, *frame_, &expression);
  if (std::ranges::count(substituted_, &expression) != 0) return substitute_;
  Values values = EvaluateKind(expression);
  heap_.Charge(values.objects.size() / 4);
  if (MayShortCircuit(expression)) values.Add(kUndefined);
  return values;
}

Values Interpreter::EvaluateKind(const Node& node) {
  switch (node.kind) {
    case Kind::kIdentifier: {
      Values values = environment_.Read(node, *frame_);
      if (std::ranges::any_of(values.taps, IsDateTap) && ClearedGrain(node) != 0) {
        std::erase_if(values.taps, IsDateTap);
      }
      return values;
    }
    case Kind::kThis:
    case Kind::kMeta:
      return EvaluateThis(node);
    case Kind::kFunction:
    case Kind::kArrow:
    case Kind::kMethod:
      return MakeClosure(node);
    case Kind::kClass:
      return EvaluateClass(node);
    case Kind::kArray:
      return EvaluateArray(node);
    case Kind::kObject:
      return EvaluateObject(node);
    case Kind::kMember: {
      const Values from = Evaluate(node.Get(Role::kObject));
      return Get(from, EvaluateKey(node.Get(Role::kKey)));
    }
    case Kind::kCall:
    case Kind::kNew:
      return EvaluateCall(node);
    case Kind::kUnary:
      return EvaluateUnary(node);
    case Kind::kUpdate:
      heap_.Coerce(Evaluate(node.Operand()));
      Assign(node.Operand(), Values::Of(kNumber));
      return Values::Of(kNumber);
    case Kind::kBinary:
      return EvaluateBinary(node);
    case Kind::kAssignment:
      return EvaluateAssignment(node);
    case Kind::kConditional: {
      Heap::Test(Evaluate(node.Get(Role::kCondition)));
      const Values consequence = Evaluate(node.Get(Role::kConsequence));
      return consequence | Evaluate(node.Get(Role::kAlternative));
    }
    case Kind::kSequence: {
      Values last;
      for (const Node* item : node.children) last = Evaluate(*item);
      return last;
    }
    case Kind::kSuspend:
      if (!node.function->suspends) throw GiveUp();
      return heap_.RunUnknown(node.children.empty() ? Values() : Evaluate(node.Operand()));
    default:
      return EvaluateLiteral(node);
  }
}

Values Interpreter::EvaluateLiteral(const Node& node) {
  switch (node.kind) {
    case Kind::kNumber: {
      const std::optional<double> number = NumberLiteral(node.text);
      return number ? heap_.Number(*number) : Values::Of(kNumber);
    }
    case Kind::kString:
    case Kind::kTemplate: {
      for (const Node* part : node.children) heap_.Coerce(Evaluate(*part));
      const std::optional<std::string> text = StaticName(node);
      return text ? heap_.String(*text) : Values::Of(kString);
    }
    case Kind::kBoolean:
      return Values::Of(kBoolean);
    case Kind::kNull:
      return Values::Of(kNull);
    case Kind::kEmpty:
      return Values::Of(kUndefined);
    case Kind::kRegExp: {
      Object& pattern = Allocate(Class::kRegExp);
      pattern.name = node.token;
      return Values::Of(pattern);
    }
    default:
      throw GiveUp();
  }
}

Values Interpreter::EvaluateThis(const Node& node) {
  const Frame* frame = frame_;
  while (frame != nullptr && frame->function != nullptr && frame->function->is(Kind::kArrow)) {
    frame = frame->outer;
  }
  const bool analysed = frame != nullptr && frame->function != nullptr;
  const Values self = analysed ? frame->self : Values::Of(kUnknown);
  // Sloppy code gets the global object in place of no receiver.
  if (!node.function->strict && self.MayBe(kUnknown)) heap_.Escape(NoReceiver());
  if (node.is(Kind::kMeta)) return heap_.RunUnknown(self);
  return self.MayBe(kNullish) ? self | NoReceiver() : self;
}

Values Interpreter::EvaluateArray(const Node& node) {
  // The items of a long array are a table, and not a tuple.
  constexpr size_t kLongestTuple = 16;
  Object& array = Allocate(Class::kArray);
  bool by_index = node.children.size() <= kLongestTuple;
  for (size_t index = 0; index < node.children.size(); ++index) {
    const Node& item = *node.children[index];
    by_index = by_index && !item.is(Kind::kSpread);
    if (by_index) {
      heap_.Define(array, std::to_string(index), Evaluate(item));
    } else {
      heap_.Fill(array,
                 item.is(Kind::kSpread) ? Iterate(Evaluate(item.Operand())) : Evaluate(item));
    }
  }
  return Values::Of(array);
}

Values Interpreter::EvaluateObject(const Node& node) {
  Object& object = Allocate(Class::kPlain);
  for (const Node* property : node.children) {
    if (property->is(Kind::kSpread)) {
      library_->CopyMembers(Evaluate(property->Operand()), object);
      continue;
    }
    const Key key = EvaluateKey(KeyOf(*property));
    const Values values = Evaluate(ValueOf(*property));
    if (key.names.size() == 1 && !key.computed()) {
      heap_.Define(object, key.names.front(), values);
    } else {
      heap_.Fill(object, values);
    }
    if (property->accessor) heap_.Escape(Values::Of(object));
  }
  return Values::Of(object);
}

Values Interpreter::EvaluateClass(const Node& node) {
  for (const Node* part : node.children) {
    if (part->role == Role::kNone) heap_.Escape(Evaluate(*part));
  }
  for (const Node* member : node.Get(Role::kBody).children) {
    if (const Node* key = member->Find(Role::kKey)) EvaluateKey(*key);
    heap_.Escape(Evaluate(*member));
  }
  const Values unknown = heap_.RunUnknown({});
  if (const Node* name = node.Find(Role::kName)) Assign(*name, unknown);
  return unknown;
}

Values Interpreter::EvaluateUnary(const Node& node) {
  if (node.token == "delete") {
    Assign(node.Operand(), Values::Of(kUndefined));
    return Values::Of(kBoolean);
  }
  const Values operand = Evaluate(node.Operand());
  if (node.token == "void") return Values::Of(kUndefined);
  if (node.token == "!" || node.token == "typeof") {
    Heap::Test(operand);
    return Values::Of(node.token == "!" ? kBoolean : kString);
  }
  if (node.token == "+") return library_->ToNumber(operand);
  return ApplyOperator(heap_, node.token == "-" ? "*" : "^", operand, heap_.Number(-1));
}

Values Interpreter::EvaluateBinary(const Node& node) {
  if (node.Get(Role::kLeft).is(Kind::kName)) throw GiveUp();
  const Values left = Evaluate(node.Get(Role::kLeft));
  if (const Node* unit = RoundingUnit(node)) return RoundTowardZero(heap_, left, Evaluate(*unit));
  const Values right = Evaluate(node.Get(Role::kRight));
  if (node.token == "in") return library_->TestPresence(right, left);
  return ApplyOperator(heap_, node.token, left, right);
}

Values Interpreter::EvaluateAssignment(const Node& node) {
  const Node& target = node.Get(Role::kLeft);
  Values values = Evaluate(node.Get(Role::kRight));
  if (node.token != "=") {
    const std::string_view token = node.token.substr(0, node.token.size() - 1);
    values = ApplyOperator(heap_, token, Evaluate(target), values);
  }
  Assign(target, values);
  return values;
}

Key Interpreter::EvaluateKey(const Node& key) {
  if (std::optional<std::string> name = StaticName(key)) return Key::Named(std::move(*name));
  const Values values = Evaluate(key);
  heap_.Coerce(values);
  return Key::Of(values);
}

}  // namespace quern::optimize
