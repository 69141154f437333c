// Finds the parts of filters and maps that need no JavaScript.
#include <algorithm>

#include "base/text.h"
#include "optimize/opening.h"
#include "optimize/test_reader.h"

namespace quern::optimize {
namespace {

// Unset unless the callback starts from a stored record, in a way that can be followed.
std::optional<TestReader> ReaderFor(Rewrite& rewrite, const Slot& slot) {
  if (!slot.on_records || !slot.activity().sees_stored || !IsPlainFunctionOfOne(*slot.function)) {
    return std::nullopt;
  }
  TestReader reader(rewrite.interpreter, slot,
                    rewrite.flow.plan().source.kind == Source::Kind::kJoin);
  if (!reader.Bind(*slot.function->Parameters()[0], {})) return std::nullopt;
  return reader;
}

// The object literal that a function returns, if it only sets variables before.
const Node* LiteralReturnedBy(const Node& body) {
  if (!body.is(Kind::kBlock)) return body.is(Kind::kObject) ? &body : nullptr;
  const auto last = std::ranges::find_if_not(
      body.children, [](const Node* statement) { return SetsVariables(*statement); });
  const bool returns = last != body.children.end() && *last == body.children.back() &&
                       (*last)->is(Kind::kReturn) && !(*last)->children.empty();
  return returns && (*last)->Operand().is(Kind::kObject) ? &(*last)->Operand() : nullptr;
}

// As in `user => user.value.counts`.
std::optional<std::vector<std::string>> MemberReturnedBy(const Node& function) {
  const Node* result = &function.Get(Role::kBody);
  if (result->is(Kind::kBlock)) {
    if (result->children.size() != 1 || !result->Operand().is(Kind::kReturn) ||
        result->Operand().children.empty())
      return {};
    result = &result->Operand().Operand();
  }
  std::vector<std::string> path;
  for (; result->is(Kind::kMember); result = &result->Operand()) {
    const std::optional<std::string> name = StaticName(result->Get(Role::kKey));
    if (!name) return {};
    path.insert(path.begin(), *name);
  }
  const bool of_element = IsPlainFunctionOfOne(function) && result->variable != nullptr &&
                          result->variable == function.Parameters()[0]->variable;
  return of_element ? std::optional(path) : std::nullopt;
}

bool IsNewDate(const Node& value) {
  if (!value.is(Kind::kNew)) return false;
  const Node& type = value.Get(Role::kCallee);
  return type.is(Kind::kIdentifier) && type.text == "Date" &&
         type.variable->binding == Variable::Binding::kUndeclared && type.variable->writes.empty();
}

// Whether no callback sees the results of the map `slot`. One could change a Date, or compare two.
bool IsOnlyPrinted(const Plan& plan, size_t slot) {
  const auto last = std::find_if_not(plan.steps.rbegin(), plan.steps.rend(), [](const Step& step) {
    const bool sorts =
        step.kind == Step::Kind::kSortAscending || step.kind == Step::Kind::kSortDescending;
    return step.kind == Step::Kind::kLimit ||
           (sorts && step.accessor.kind == Accessor::Kind::kPath);
  });
  return last != plan.steps.rend() && last->kind == Step::Kind::kMap &&
         last->accessor.kind == Accessor::Kind::kCallback && last->accessor.callback == slot;
}

// The engine sees for itself that the records hold no objects.
bool IsPrimitiveOrStored(const Values& values) {
  return !values.empty() && !values.MayBe(kUnknown) &&
         std::ranges::all_of(values.objects, [](const Object* object) {
           return object->is(Object::Class::kData) &&
                  object->maker->phase == Activity::Phase::kEngine;
         });
}

// What a map reads when its fields that are columns are left undefined.
Usage UsageOfRest(Rewrite& rewrite, const Slot& slot, const std::vector<Clause>& work) {
  Interpreter& interpreter = rewrite.interpreter;
  Values records = rewrite.flow.NewRecords();
  Tap& tap = rewrite.flow.NewTap(nullptr, true);
  records.Add(tap);
  for (const auto& [site, call] : slot.start->callees) {
    Settle(interpreter, interpreter.BeginInside(*call), *slot.function, [&] {
      interpreter.BindParameters({{records}});
      for (const Clause& clause : work) Run(interpreter, clause);
      return Values();
    });
  }
  return tap.ToUsage();
}

}  // namespace

void FindTests(Rewrite& rewrite, size_t slot, CallbackFacts& facts) {
  const Slot& use = rewrite.flow.slots()[slot];
  std::optional<TestReader> reader = ReaderFor(rewrite, use);
  if (!reader) return;
  const Node& body = use.function->Get(Role::kBody);
  const Opening opening = OpeningOf(body);
  for (const auto& [form, node] : opening.clauses) {
    if (form == Clause::Form::kDeclaration) {
      if (!reader->Declare(*node, body)) return;
      continue;
    }
    const auto found = reader->Read(*node, form == Clause::Form::kMustHold);
    if (found) facts.tests.push_back(found->condition);
    if (!found || !found->exact) return;
  }
  facts.only_tests = opening.is_all;
}

void FindFields(Rewrite& rewrite, size_t slot, CallbackFacts& facts) {
  const Slot& use = rewrite.flow.slots()[slot];
  if (!use.on_records) facts.member = MemberReturnedBy(*use.function);
  std::optional<TestReader> reader = ReaderFor(rewrite, use);
  const Node* literal = reader ? LiteralReturnedBy(use.function->Get(Role::kBody)) : nullptr;
  if (literal == nullptr || !facts.pure || !facts.read_only || facts.input.whole ||
      rewrite.interpreter.script().has_big_integers()) {
    return;
  }
  const Node& body = use.function->Get(Role::kBody);
  MappedFields fields;
  std::vector<Clause> work;
  for (const Node* statement : body.children) {
    if (!body.is(Kind::kBlock) || statement == body.children.back()) break;
    if (!fields.runs && !reader->Declare(*statement, body)) fields.runs = true;
    work.push_back({Clause::Form::kDeclaration, statement});
  }
  // A helper could change a global that stands for a part of the record.
  const bool follows = std::ranges::all_of(
      work, [](const Clause& clause) { return clause.node->is(Kind::kDeclaration); });
  fields.runs = fields.runs || !follows;
  for (const Node* property : literal->children) {
    if (!property->is(Kind::kPair) && !property->shorthand) return;
    const std::optional<std::string> name = StaticName(KeyOf(*property));
    const Node& value = ValueOf(*property);
    const Values values = ValuesIn(rewrite.interpreter, use, value);
    const bool date = IsNewDate(value) && IsOnlyPrinted(rewrite.flow.plan(), slot);
    if (!name || !IsPlainName(name) ||
        std::ranges::count(fields.list, *name, &MappedFields::Field::name) != 0 ||
        !(date || IsPrimitiveOrStored(values))) {
      return;
    }
    const auto path = follows ? reader->PathOf(value) : std::nullopt;
    fields.list.push_back({*name, path.value_or(TestReader::Path()), values.IsOnly(kNumber), date});
    fields.runs = fields.runs || !path;
    if (path) {
      fields.input.Add(Usage::At(std::span(*path).first(path->size() - 1), {}));
    } else {
      work.push_back({Clause::Form::kMustHold, &value});
    }
  }
  fields.input.Add(UsageOfRest(rewrite, use, work));
  facts.fields = std::move(fields);
}

}  // namespace quern::optimize
