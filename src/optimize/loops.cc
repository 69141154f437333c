#include "optimize/loops.h"

#include <algorithm>

#include "optimize/dominance.h"
#include "optimize/library.h"

namespace quern::optimize {
namespace {

// The variable that a loop's initializer sets to 0, or null.
const Variable* CounterOf(const Node& initializer) {
  const bool wrapped =
      initializer.is(Kind::kDeclaration) || initializer.is(Kind::kExpressionStatement);
  if (wrapped && initializer.children.size() > 2) return nullptr;
  const Node& start = wrapped ? initializer.Operand() : initializer;
  const bool stores =
      start.is(Kind::kDeclarator) || (start.is(Kind::kAssignment) && start.token == "=");
  return stores && start.children.size() == 2 && start.children[1]->text == "0"
             ? start.Operand().variable
             : nullptr;
}

// What `limit` stands for, given the second declarator that the initializer may have.
const Node* LimitOf(const Node& limit, const Node& initializer) {
  if (!initializer.is(Kind::kDeclaration) || initializer.children.size() == 1) return &limit;
  const Variable* variable = initializer.children[1]->Operand().variable;
  return variable != nullptr && variable == limit.variable && variable->reads.size() == 1
             ? variable->Definition()
             : nullptr;
}

bool Increments(const Node& update, const Variable* counter) {
  const bool by_one = update.is(Kind::kUpdate)
                          ? update.token == "++"
                          : update.token == "+=" && update.Get(Role::kRight).text == "1";
  return by_one && update.Operand().variable == counter;
}

// The `if` of `if (!name) name = …`, given the assignment, or null.
const Node* TestOfAbsence(const Node& assignment) {
  const Node* branch = assignment.parent;
  if (!branch->is(Kind::kExpressionStatement)) return nullptr;
  if (branch->parent->is(Kind::kBlock) && branch->parent->children.size() == 1) {
    branch = branch->parent;
  }
  if (!branch->parent->is(Kind::kIf) || branch->role != Role::kConsequence) return nullptr;
  const Node& test = branch->parent->Get(Role::kCondition);
  const bool absent = test.is(Kind::kUnary) && test.token == "!" &&
                      test.Operand().variable == assignment.Operand().variable;
  return absent ? branch->parent : nullptr;
}

}  // namespace

std::optional<CountedLoop> AsCountedLoop(const Node& loop) {
  if (!loop.is(Kind::kFor) || loop.children.size() != 4) return std::nullopt;
  const Variable* counter = CounterOf(*loop.children[0]);
  const Node& update = *loop.children[2];
  if (counter == nullptr || !Increments(update, counter)) return std::nullopt;
  const bool undisturbed = std::ranges::all_of(counter->writes, [&](const Node* write) {
    return loop.children[0]->Contains(*write) || update.Contains(*write) ||
           (!loop.Contains(*write) && write->function == loop.function);
  });
  CountedLoop counted = {counter};
  const Node* test = loop.children[1];
  if (test->is(Kind::kExpressionStatement)) test = &test->Operand();
  for (; test->is(Kind::kBinary) && test->token == "&&"; test = &test->Operand()) {
    counted.tests.push_back(&test->Get(Role::kRight));
  }
  if (!undisturbed || !test->is(Kind::kBinary) || test->token != "<" ||
      test->Operand().variable != counter) {
    return std::nullopt;
  }
  const Node* limit = LimitOf(test->Get(Role::kRight), *loop.children[0]);
  if (limit == nullptr || !IsMember(*limit, "length")) return std::nullopt;
  counted.list = &limit->Operand();
  counted.bound = test;
  return counted.list->is(Kind::kIdentifier) ? std::optional(counted) : std::nullopt;
}

const Node* LoopThatIndexes(const Node& member) {
  if (!member.is(Kind::kMember) || member.Get(Role::kKey).variable == nullptr) return nullptr;
  for (const Node* part = &member; part != member.function; part = part->parent) {
    const auto counted = part->role == Role::kBody ? AsCountedLoop(*part->parent) : std::nullopt;
    if (counted && counted->counter == member.Get(Role::kKey).variable &&
        counted->list->variable == member.Operand().variable) {
      return part->parent;
    }
  }
  return nullptr;
}

const Node* LiteralStoredBy(const Node& write) {
  const Node& user = *write.parent;
  const bool stores = user.is(Kind::kDeclarator) ||
                      (user.is(Kind::kAssignment) && IsAmong(user.token, "= ||= ?\?="));
  if (!stores || user.children.size() != 2) return nullptr;
  const Node* value = user.children[1];
  if (value->is(Kind::kBinary) && IsAmong(value->token, "|| ??") &&
      value->Operand().variable == write.variable) {
    value = &value->Get(Role::kRight);
  }
  return value->is(Kind::kObject) ? value : nullptr;
}

bool HoldsLiteralAt(const Node& read) {
  bool stored = false;
  for (const Node* write : read.variable->writes) {
    if (write->parent->role == Role::kParameters) continue;
    if (LiteralStoredBy(*write) == nullptr || write->function != read.variable->owner) return false;
    const Node* test =
        write->parent->is(Kind::kAssignment) ? TestOfAbsence(*write->parent) : nullptr;
    stored = stored || Precedes(test != nullptr ? *test : *write->parent, read);
  }
  // A declared function can be called from above the place where it is written.
  for (const Node* function = read.function; stored && function != read.variable->owner;
       function = function->function) {
    if (function->is(Kind::kFunctionDeclaration)) return false;
  }
  return stored;
}

}  // namespace quern::optimize
