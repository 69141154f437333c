#include <fmt/format.h>

#include <algorithm>

#include "optimize/held_fields.h"
#include "optimize/twin_printer.h"

namespace quern::optimize {
namespace {

using Form = Shape::Form;

// Whether its body can stand in a loop, with `continue` for `return`.
bool CanInline(const Node& function) {
  return function.IsFunction() && function.strict == function.function->strict &&
         !AnyNode(function, [&function](const Node& node) {
           return node.function == &function &&
                  (node.is(Kind::kLabeled) || node.is(Kind::kFunctionDeclaration));
         });
}

std::vector<const Variable*> VarsOf(const Node& function) {
  std::vector<const Variable*> vars;
  AnyNode(function, [&](const Node& node) {
    const Variable* variable = node.variable;
    if (variable != nullptr && variable->owner == &function &&
        variable->binding == Variable::Binding::kVar && std::ranges::count(vars, variable) == 0) {
      vars.push_back(variable);
    }
    return false;
  });
  return vars;
}

std::string Declarations(std::string_view keyword, const std::vector<const Variable*>& variables) {
  std::string text;
  for (const Variable* variable : variables) text += fmt::format("{} {};", keyword, variable->name);
  return text;
}

}  // namespace

TwinPrinter::TwinPrinter(Edits& edits, const Shapes& shapes, const Node& reducer)
    : Printer(edits), edits_(edits), shapes_(shapes), reducer_(reducer), columns_(edits) {
  if (reducer.Parameters().size() < 2) return;
  const Variable& items = *reducer.Parameters()[1]->variable;
  if (items.writes.size() == 1 &&
      std::ranges::none_of(items.reads, [this](const Node* read) { return NeedsArray(*read); })) {
    range_ = &items;
  }
}

bool TwinPrinter::NeedsArray(const Node& read) const {
  const Node& user = *read.parent;
  if (user.is(Kind::kMember) && user.role != Role::kCallee) return false;
  if (user.is(Kind::kForOf) || (user.is(Kind::kForIn) && shapes_.Counts(user))) return false;
  const bool in_call = user.role == Role::kCallee || user.role == Role::kArguments;
  return !in_call || !AsInlinedCall(*user.parent);
}

std::string TwinPrinter::PrintFactory() {
  const std::vector<Node*>& parameters = reducer_.Parameters();
  std::string prologue = Declarations("var", shapes_.scratch());
  if (range_ != nullptr) {
    prologue += fmt::format("const {} = $quern_end - $quern_first;", kCount);
  } else if (parameters.size() > 1) {
    prologue += fmt::format("var {} = {}({});", parameters[1]->text, columns_.Handles(), kRange);
  }
  const std::string twin = fmt::format(
      "function ({}, {}) {}", parameters.empty() ? "$quern_previous" : Print(*parameters[0]),
      kRange, PrintBody(reducer_, prologue));
  std::string copies;
  // Each may call others.
  for (size_t done = 0; done < copies_.size();) {
    const auto [function, name] = copies_[done++];
    copies += fmt::format("const {} = {};\n", name, PrintFunction(*function, ""));
  }
  return fmt::format("({}) => {{\n{}{}return {};\n}}", TwinColumns::kParameter,
                     columns_.declarations(), copies, twin);
}

std::optional<std::string> TwinPrinter::TranslateStatement(const Node& statement) {
  if (std::optional<std::string> loop = HoldFields(statement)) return loop;
  const auto label = loop_labels_.find(statement.function);
  const bool inlined = label != loop_labels_.end();
  switch (statement.kind) {
    case Kind::kFunction:
    case Kind::kArrow:
    case Kind::kFunctionDeclaration: {
      if (!RebindsParameters(statement)) return std::nullopt;
      const Node* name = statement.Find(Role::kName);
      return PrintFunction(statement, name != nullptr ? name->text : "");
    }
    case Kind::kForIn:
    case Kind::kForOf:
      return TranslateLoopOver(statement);
    case Kind::kExpressionStatement:
      if (const auto call = AsInlinedCall(statement.Operand())) return InlineVisitor(*call);
      return std::nullopt;
    case Kind::kDeclarator:
      return TranslateDeclarator(statement);
    case Kind::kDeclaration:
      // Its variables are declared at the top of the loop, so that each turn has its own.
      if (!inlined || statement.token != "var") return std::nullopt;
      return "0," + PrintParts(statement).substr(statement.token.size());
    case Kind::kReturn:
      if (!inlined) return std::nullopt;
      return fmt::format("{{ ({}); continue {}; }}",
                         statement.children.empty() ? "0" : Print(statement.Operand()),
                         label->second);
    default:
      return std::nullopt;
  }
}

std::optional<std::string> TwinPrinter::HoldFields(const Node& loop) {
  const bool loops = loop.is(Kind::kFor) || loop.is(Kind::kForOf) || loop.is(Kind::kWhile) ||
                     (loop.is(Kind::kExpressionStatement) && AsInlinedCall(loop.Operand()));
  if (!loops || in_loop_ || loop.function != &reducer_) return std::nullopt;
  const auto in_place = [this](const Node& function) {
    const auto call = function.parent->role == Role::kArguments
                          ? AsInlinedCall(*function.parent->parent)
                          : std::nullopt;
    return call && call->visitor == &function;
  };
  std::string before;
  std::string after;
  for (const HeldField& field : FindHeldFields(shapes_, reducer_, loop, in_place)) {
    const std::string name = edits_.NewName();
    for (const Node* use : field.uses) held_[use] = name;
    before += fmt::format("let {} = {}.{};", name, field.owner->name, field.name);
    if (field.changed) after += fmt::format("{}.{} = {};", field.owner->name, field.name, name);
  }
  if (before.empty()) return std::nullopt;
  in_loop_ = true;
  const std::string text = PrintRaw(loop);
  in_loop_ = false;
  return fmt::format("{{ {} {}\n;{} }}", before, text, after);
}

std::optional<std::string> TwinPrinter::TranslateDeclarator(const Node& declarator) {
  const Node& pattern = declarator.Get(Role::kName);
  if (!pattern.is(Kind::kObjectPattern)) return std::nullopt;
  const Node& value = declarator.Get(Role::kValue);
  const Shape shape = shapes_.Of(value);
  if (!shape.is(Form::kHandle) || !shapes_.KeepsHandles(value)) return std::nullopt;
  if (value.is(Kind::kIdentifier)) {
    return fmt::format("{} = {}", Print(pattern),
                       Deliver(pattern, std::string(value.text), shape.path));
  }
  return fmt::format("{} = (({}) => ({}))({})", Print(pattern), kHandle,
                     Deliver(pattern, std::string(kHandle), shape.path), PrintRaw(value));
}

std::optional<std::string> TwinPrinter::TranslateLoopOver(const Node& loop) {
  const Node& target = loop.Get(Role::kLeft);
  const Node& list = loop.Get(Role::kRight);
  const bool drops_var = loop.token == "var" && loop_labels_.contains(loop.function);
  const bool is_in = loop.is(Kind::kForIn);
  const bool counts =
      is_in ? shapes_.Counts(loop) : shapes_.Of(list).is(Form::kList) && !loop.suspends;
  if (!counts && !drops_var) return std::nullopt;
  const std::string body = Print(loop.Get(Role::kBody));
  if (!counts) {
    return fmt::format("for ({} {} ({})) {}", Print(target), is_in ? "in" : "of", Print(list),
                       body);
  }
  const std::string_view keyword = loop.token.empty() || drops_var ? "0," : loop.token;
  const std::string value = is_in ? std::string(kIndex) : Deliver(target, std::string(kHandle), {});
  return PrintLoop(list, fmt::format("{} {} = {}; {}", keyword, Print(target), value, body));
}

std::string TwinPrinter::PrintLoop(const Node& list, const std::string& body) {
  if (IsRange(list)) {
    return fmt::format(
        "for (let {0} = 0; {0} < {1}; {0}++) {{ const {2} = $quern_first + {0} + 1; {3}\n}}",
        kIndex, kCount, kHandle, body);
  }
  return fmt::format(
      "for (let $quern_list = ({0}), {1} = 0; {1} < $quern_list.length; {1}++) {{"
      " const {2} = $quern_list[{1}]; {3}\n}}",
      PrintRaw(list), kIndex, kHandle, body);
}

std::optional<ListCall> TwinPrinter::AsInlinedCall(const Node& call) const {
  if (!call.parent->is(Kind::kExpressionStatement)) return std::nullopt;
  const std::optional<ListCall> list_call = shapes_.AsHandleCall(call);
  return list_call && list_call->only_visits && CanInline(*list_call->visitor) ? list_call
                                                                               : std::nullopt;
}

std::string TwinPrinter::InlineVisitor(const ListCall& call) {
  const Node& visitor = *call.visitor;
  const std::string label = edits_.NewName();
  loop_labels_[&visitor] = label;
  const std::vector<Node*>& parameters = visitor.Parameters();
  std::string start = Declarations("let", VarsOf(visitor));
  for (size_t index = 0; index < parameters.size(); ++index) {
    start += fmt::format(
        "let {} = {};", Print(*parameters[index]),
        index == 0 ? Deliver(*parameters[0], std::string(kHandle), {}) : std::string(kIndex));
  }
  const Node& body = visitor.Get(Role::kBody);
  const std::string text = body.is(Kind::kBlock) ? Print(body) : "(" + Print(body) + ");";
  return label + ": " + PrintLoop(*call.list, start + text);
}

bool TwinPrinter::Rebinds(const Node& function, size_t parameter) const {
  const Shape supplied = shapes_.Supplied(function, parameter);
  return supplied.is(Form::kHandle) && shapes_.Of(*function.Parameters()[parameter]) != supplied;
}

bool TwinPrinter::RebindsParameters(const Node& function) const {
  for (size_t index = 0; index < function.Parameters().size(); ++index) {
    if (Rebinds(function, index)) return true;
  }
  return false;
}

std::string TwinPrinter::PrintFunction(const Node& function, std::string_view name) {
  std::string parameters;
  std::string prologue;
  for (size_t index = 0; index < function.Parameters().size(); ++index) {
    const Node& parameter = *function.Parameters()[index];
    std::string text = Print(parameter);
    if (Rebinds(function, index)) {
      const std::string handle = edits_.NewName();
      prologue += fmt::format("var {} = {};", std::exchange(text, handle),
                              Deliver(parameter, handle, shapes_.Supplied(function, index).path));
    }
    parameters += (index == 0 ? "" : ", ") + text;
  }
  return fmt::format("function {}({}) {}", name, parameters, PrintBody(function, prologue));
}

std::string TwinPrinter::PrintBody(const Node& function, const std::string& prologue) {
  const Node& body = function.Get(Role::kBody);
  if (body.is(Kind::kBlock)) return PrintParts(body, prologue);
  return fmt::format("{{ {} return ({}); }}", prologue, Print(body));
}

}  // namespace quern::optimize
