// The statements of a routine that `break` can leave.
#include <ranges>

#include "optimize/loops.h"
#include "optimize/routine_reader.h"

namespace quern::optimize {

RoutineReader::Id RoutineReader::LeaveUnless(Id condition, uint32_t label) {
  return Add(Op::kIf, {condition, Sequence(), Add(Op::kLeave, {}, label)});
}

RoutineReader::Id RoutineReader::Repeat(const Node& node, bool over_items, const LoopPart& body,
                                        const LoopPart& step) {
  Loop loop{&node, labels_, labels_ + 1};
  labels_ += 2;
  const Id start = Sequence();
  const Id turn = Sequence();
  if (over_items) {
    loop.item = NewVariable().index;
    Append(start, Set(*loop.item, Add(Op::kFirstItem)));
    Append(turn, LeaveUnless(Add(Op::kIsItem, {Get(*loop.item)}), loop.end));
  }
  loops_.push_back(loop);
  breaks_.push_back(loop.end);
  Append(turn, Add(Op::kBlock, {body(loop)}, loop.next));
  Append(turn, step(loop));
  breaks_.pop_back();
  loops_.pop_back();
  if (over_items) Append(turn, Set(*loop.item, Add(Op::kNextItem, {Get(*loop.item)})));
  Append(start, Add(Op::kRepeat, {turn}));
  return Add(Op::kBlock, {start}, loop.end);
}

RoutineReader::Id RoutineReader::ReadLoop(const Node& loop) {
  const Node& body = loop.Get(Role::kBody);
  const LoopPart nothing = [this](const Loop&) { return Sequence(); };
  if (loop.is(Kind::kForOf)) {
    if (!IsItems(loop.Get(Role::kRight)) || loop.suspends) throw Unfit{&loop.Get(Role::kRight)};
    const Node& name = loop.Get(Role::kLeft);
    const auto turn = [&](const Loop& own) {
      const Id item = Get(own.item.value());
      return Sequence(
          {loop.token.empty() ? Assign(name, item) : Bind(name, item), ReadStatement(body)});
    };
    return Repeat(loop, /*over_items=*/true, turn, nothing);
  }
  const Node* start = loop.Find(Role::kInitializer);
  const Node* test = loop.Find(Role::kCondition);
  const Node* step = loop.is(Kind::kFor) && loop.children.size() == 4 ? loop.children[2] : nullptr;
  if (loop.is(Kind::kFor) ? step == nullptr : &loop.Operand() != test) throw Unfit{&loop};
  const auto read = [this](const Node& part) {
    return part.kind < Kind::kFunction ? ReadStatement(part) : ReadExpression(part);
  };
  const Id first = start != nullptr ? read(*start) : Sequence();
  const std::optional<CountedLoop> counted = AsCountedLoop(loop);
  const bool over_items = counted && IsItems(*counted->list);
  const auto turn = [&](const Loop& own) {
    const Id steps = Sequence();
    if (over_items) {
      for (const Node* more : counted->tests | std::views::reverse) {
        Append(steps, LeaveUnless(ReadExpression(*more), own.end));
      }
    } else if (!test->is(Kind::kEmpty)) {
      Append(steps, LeaveUnless(read(*test), own.end));
    }
    Append(steps, ReadStatement(body));
    return steps;
  };
  const LoopPart advance = [&](const Loop&) { return ReadExpression(*step); };
  return Sequence({first, Repeat(loop, over_items, turn, step != nullptr ? advance : nothing)});
}

// Each case ends a block, so that leaving that block starts the case.
RoutineReader::Id RoutineReader::ReadSwitch(const Node& choice) {
  const std::vector<Node*>& cases = choice.Get(Role::kBody).children;
  const uint32_t first = labels_;
  const uint32_t end = first + cases.size();
  labels_ = end + 1;
  const uint32_t value = NewVariable().index;
  Id steps = Sequence({Set(value, ReadExpression(choice.Get(Role::kValue)))});
  uint32_t otherwise = end;
  for (uint32_t label = first; const Node* branch : cases) {
    if (const Node* wanted = branch->Find(Role::kValue)) {
      const Id equal = Add(Op::kStrictEqual, {Get(value), ReadExpression(*wanted)});
      Append(steps, LeaveUnless(Add(Op::kNot, {equal}), label));
    } else {
      otherwise = label;
    }
    ++label;
  }
  Append(steps, Add(Op::kLeave, {}, otherwise));
  breaks_.push_back(end);
  for (uint32_t label = first; const Node* branch : cases) {
    steps = Sequence({Add(Op::kBlock, {steps}, label++)});
    for (const Node* statement : branch->children) {
      // Another case could pass such a declaration by.
      if (statement->is(Kind::kDeclaration) && statement->token != "var") throw Unfit{statement};
      if (statement->role == Role::kBody) Append(steps, ReadStatement(*statement));
    }
  }
  breaks_.pop_back();
  return Add(Op::kBlock, {steps}, end);
}

}  // namespace quern::optimize
