// Finds the events that a per-user reducer passes over with no effect.
#include <algorithm>

#include "optimize/library.h"
#include "optimize/list_calls.h"
#include "optimize/loops.h"
#include "optimize/opening.h"
#include "optimize/test_reader.h"

namespace quern::optimize {
namespace {

// How code goes for a record that meets none of `unless`: it does nothing.
struct Passage {
  std::vector<Condition> unless;
  bool leaves = false;  // Whether it then goes on to the next record.

  Passage& operator+=(const Passage& next) {
    unless.insert(unless.end(), next.unless.begin(), next.unless.end());
    leaves = next.leaves;
    return *this;
  }
};

class Finder {
 public:
  Finder(Rewrite& rewrite, const Slot& slot)
      : interpreter_(rewrite.interpreter),
        reducer_(*slot.function),
        reader_(interpreter_, slot, rewrite.flow.plan().source.kind == Source::Kind::kJoin) {}

  // Unset unless `read` takes the first item, or belongs to a loop that can be followed.
  std::optional<Passage> Follow(const Node& read) {
    const Node& user = *read.parent;
    if (user.is(Kind::kForOf) && !user.suspends) return ThroughForOf(user);
    if (user.role == Role::kCallee || user.role == Role::kArguments) return ThroughCall(read);
    if (!user.is(Kind::kMember) || read.role != Role::kObject || IsTarget(user)) return {};
    if (IsMember(user, "0") || LoopThatIndexes(user) != nullptr) return Passage();
    const Node* loop = &user;
    while (loop != user.function && !loop->is(Kind::kFor)) loop = loop->parent;
    const std::optional<CountedLoop> counted = AsCountedLoop(*loop);
    return counted && counted->list == &read ? ThroughFor(*loop, *counted) : std::nullopt;
  }

 private:
  // Whether only the loops that set a variable read it, so that no one sees its last value.
  bool StaysInLoops(const Variable& variable) {
    const bool local = reducer_.Contains(*variable.owner);
    return (local || interpreter_.environment().IsScratchGlobal(variable)) &&
           std::ranges::all_of(variable.reads, [&](const Node* read) {
             if (!reducer_.Contains(*read)) return true;
             for (const Node* part = read; part != nullptr; part = part->parent) {
               if (part == read->function && variable.binding != Variable::Binding::kLexical) break;
               const bool loops = part->is(Kind::kFor) || part->is(Kind::kForOf);
               if (loops && std::ranges::any_of(variable.writes, [part](const Node* write) {
                     return part->Operand().Contains(*write);
                   })) {
                 return true;
               }
             }
             return false;
           });
  }

  std::optional<Passage> ThroughFor(const Node& loop, const CountedLoop& counted) {
    // Leaving out events changes the numbers of the rest.
    const bool hides_numbers = std::ranges::all_of(counted.counter->reads, [&](const Node* read) {
      return !loop.Contains(*read) || loop.children[2]->Contains(*read) ||
             read->parent == counted.bound || LoopThatIndexes(*read->parent) == &loop;
    });
    const bool tests_are_inert = std::ranges::all_of(
        counted.tests, [this](const Node* test) { return reader_.IsInert(*test); });
    if (!hides_numbers || !tests_are_inert || !StaysInLoops(*counted.counter)) return {};
    reader_.BindItems(*counted.list->variable);
    return ThroughBody(loop.Get(Role::kBody));
  }

  std::optional<Passage> ThroughForOf(const Node& loop) {
    const Node& target = loop.Get(Role::kLeft);
    const bool shows = AnyNode(target, [&](const Node& name) {
      return name.is(Kind::kIdentifier) &&
             (name.variable->writes.size() != 1 || !StaysInLoops(*name.variable));
    });
    return !shows && reader_.Bind(target, {}) ? ThroughBody(loop.Get(Role::kBody)) : std::nullopt;
  }

  std::optional<Passage> ThroughCall(const Node& read) {
    const Node& call = *read.parent->parent;
    const std::optional<ListCall> visit = AsListCall(call);
    if (!visit || visit->list != &read || visit->visitor == nullptr) return {};
    const Node& visitor = *visit->visitor;
    const bool visits = visit->only_visits && call.parent->is(Kind::kExpressionStatement);
    const std::string name = StaticName(call.Get(Role::kCallee).Get(Role::kKey)).value_or("");
    if (!visits && !IsAmong(name, "filter select find detect findLast some any")) return {};
    if (visitor.is(Kind::kIdentifier)) {
      const std::optional<TestReader::Found> found = reader_.ReadHelper(visitor, {}, true);
      return found ? std::optional(Passage{{found->condition}}) : std::nullopt;
    }
    if (!IsPlainFunctionOfOne(visitor) || !IsSelfContained(visitor) ||
        !reader_.Bind(*visitor.Parameters()[0], {})) {
      return {};
    }
    const Node& body = visitor.Get(Role::kBody);
    if (visits) return body.is(Kind::kBlock) ? ThroughBody(body) : Unless(body, true);
    const std::vector<Clause> clauses = OpeningOf(body).clauses;
    if (clauses.empty() || clauses[0].form == Clause::Form::kDeclaration) return {};
    return Unless(*clauses[0].node, clauses[0].form == Clause::Form::kMustHold);
  }

  std::optional<Passage> Unless(const Node& test, bool truth) {
    const std::optional<TestReader::Found> found = reader_.Read(test, truth);
    return found ? std::optional(Passage{{found->condition}}) : std::nullopt;
  }

  std::optional<Passage> ThroughBody(const Node& body) {
    body_ = &body;
    return Through(&body);
  }

  std::optional<Passage> Through(const Node* statement) {
    interpreter_.heap().Charge(1);
    if (statement == nullptr || statement->is(Kind::kEmpty)) return Passage();
    if (SetsVariables(*statement)) {
      return reader_.Declare(*statement, *body_) ? std::optional(Passage()) : std::nullopt;
    }
    switch (statement->kind) {
      case Kind::kBlock:
        return ThroughBlock(*statement);
      case Kind::kIf:
        return ThroughIf(*statement);
      case Kind::kSwitch:
        return ThroughSwitch(*statement);
      case Kind::kExpressionStatement:
        return Unless(statement->Operand(), true);
      case Kind::kJump:
        if (!IsAmong(statement->text, "continue continue;")) return {};
        return Passage{.leaves = true};
      case Kind::kReturn:
        if (body_->parent != statement->function || !statement->children.empty()) return {};
        return Passage{.leaves = true};
      default:
        return {};
    }
  }

  std::optional<Passage> ThroughBlock(const Node& block) {
    Passage passage;
    for (const Node* statement : block.children) {
      const std::optional<Passage> next = Through(statement);
      if (!next) return {};
      if ((passage += *next).leaves) break;
    }
    return passage;
  }

  std::optional<Passage> ThroughIf(const Node& choice) {
    const Node& test = choice.Get(Role::kCondition);
    const std::optional<Passage> then = Through(&choice.Get(Role::kConsequence));
    const std::optional<Passage> otherwise = Through(choice.Find(Role::kAlternative));
    if (otherwise && !(then && then->leaves)) {
      if (std::optional<Passage> passage = Unless(test, true)) return *passage += *otherwise;
    }
    if (!then) return {};
    if (std::optional<Passage> passage = Unless(test, false)) return *passage += *then;
    if (!otherwise || !reader_.IsInert(test)) return {};
    Passage either = *then;
    (either += *otherwise).leaves = then->leaves && otherwise->leaves;
    return either;
  }

  std::optional<Passage> ThroughSwitch(const Node& choice) {
    const std::optional<TestReader::Path> path = reader_.PathOf(choice.Get(Role::kValue));
    Passage passage;
    for (const Node* branch : choice.Get(Role::kBody).children) {
      const Node* label = branch->Find(Role::kValue);
      const auto constant = label != nullptr ? reader_.ConstantOf(*label) : std::nullopt;
      if (!path || !constant) return {};
      passage.unless.push_back({Condition::Kind::kStrictEqual, *path, *constant});
    }
    return passage.unless.empty() ? std::nullopt : std::optional(passage);
  }

  Interpreter& interpreter_;
  const Node& reducer_;
  TestReader reader_;
  const Node* body_ = nullptr;  // Of the loop.
};

}  // namespace

void FindNeededEvents(Rewrite& rewrite, size_t slot, CallbackFacts& facts) {
  const Slot& use = rewrite.flow.slots()[slot];
  const Node& reducer = *use.function;
  if (!facts.has_twin || !use.on_records || reducer.Parameters().size() != 2) return;
  const Variable& items = *reducer.Parameters()[1]->variable;
  if (items.writes.size() != 1) return;
  Passage all;
  for (const Node* read : items.reads) {
    const std::optional<Passage> passage = Finder(rewrite, use).Follow(*read);
    if (!passage) return;
    all += *passage;
  }
  facts.needed = {.kind = Condition::Kind::kAny, .parts = all.unless};
}

}  // namespace quern::optimize
