#include "optimize/opening.h"

#include "optimize/library.h"

namespace quern::optimize {
namespace {

void AddTests(const Node& test, Clause::Form form, std::vector<Clause>& clauses) {
  const bool must_hold = form == Clause::Form::kMustHold;
  if (test.is(Kind::kBinary) && test.token == (must_hold ? "&&" : "||")) {
    for (const Node* operand : test.children) AddTests(*operand, form, clauses);
  } else {
    clauses.push_back({form, &test});
  }
}

bool Rejects(const Node& statement) {
  if (statement.is(Kind::kBlock)) {
    return statement.children.size() == 1 && Rejects(statement.Operand());
  }
  return statement.is(Kind::kReturn) &&
         (statement.children.empty() || IsAmong(statement.Operand().text, "false null 0"));
}

}  // namespace

bool SetsVariables(const Node& statement) {
  if (!statement.is(Kind::kExpressionStatement)) return statement.is(Kind::kDeclaration);
  const Node& expression = statement.Operand();
  return expression.is(Kind::kAssignment) && expression.token == "=" &&
         expression.Operand().is(Kind::kIdentifier);
}

Opening OpeningOf(const Node& body) {
  Opening opening = {.is_all = !body.is(Kind::kBlock)};
  if (opening.is_all) AddTests(body, Clause::Form::kMustHold, opening.clauses);
  for (size_t index = 0; !opening.is_all && index < body.children.size(); ++index) {
    const Node& statement = *body.children[index];
    const bool is_plain_if =
        statement.is(Kind::kIf) && statement.Find(Role::kAlternative) == nullptr;
    if (SetsVariables(statement)) {
      opening.clauses.push_back({Clause::Form::kDeclaration, &statement});
    } else if (is_plain_if && Rejects(statement.Get(Role::kConsequence))) {
      AddTests(statement.Get(Role::kCondition), Clause::Form::kMustFail, opening.clauses);
    } else if (statement.is(Kind::kReturn) && !statement.children.empty()) {
      AddTests(statement.Operand(), Clause::Form::kMustHold, opening.clauses);
      opening.is_all = true;
    } else {
      const size_t left = body.children.size() - index;
      if (is_plain_if && (left == 1 || (left == 2 && Rejects(*body.children.back())))) {
        AddTests(statement.Get(Role::kCondition), Clause::Form::kMustHold, opening.clauses);
      }
      break;
    }
  }
  return opening;
}

void Run(Interpreter& interpreter, const Clause& clause) {
  if (clause.form != Clause::Form::kDeclaration) {
    return Heap::Test(interpreter.Evaluate(*clause.node));
  }
  if (clause.node->is(Kind::kExpressionStatement)) {
    interpreter.Evaluate(clause.node->Operand());
    return;
  }
  for (const Node* declarator : clause.node->children) {
    const Node* value = declarator->Find(Role::kValue);
    interpreter.Assign(declarator->Get(Role::kName),
                       value != nullptr ? interpreter.Evaluate(*value) : Values::Of(kUndefined));
  }
}

}  // namespace quern::optimize
