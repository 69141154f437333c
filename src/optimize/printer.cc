#include "optimize/printer.h"

#include <fmt/format.h>

#include <utility>

#include "base/json.h"
#include "optimize/script.h"

namespace quern::optimize {

namespace {

// The name that a function with none takes from the variable or the field that it is stored in.
std::optional<std::string> InferredName(const Node& function) {
  const Node& user = *function.parent;
  if (function.role != Role::kValue && function.role != Role::kRight) return std::nullopt;
  if (user.is(Kind::kPair)) return StaticName(KeyOf(user));
  const bool stores =
      user.is(Kind::kDeclarator) || user.is(Kind::kAssignment) || user.is(Kind::kDefault);
  if (!stores || !user.Operand().is(Kind::kIdentifier)) return std::nullopt;
  return std::string(user.Operand().text);
}

}  // namespace

void Edits::Touch(const Node& node) {
  for (const Node* above = &node; above != nullptr; above = above->parent) touched_.insert(above);
}

void Edits::Replace(const Node& expression, Replacement replacement) {
  replacements_[&expression] = std::move(replacement);
  Touch(expression);
}

void Edits::Prepend(const Node& block, std::string_view statement) {
  prologues_[&block] += statement;
  Touch(block);
}

bool Edits::CanAttach(const Node& function) {
  if (!function.is(Kind::kFunctionDeclaration)) return !function.is(Kind::kMethod);
  return function.Get(Role::kName).variable->Definition() == &function &&
         (function.parent->is(Kind::kBlock) || function.parent->is(Kind::kProgram));
}

void Edits::Attach(const Node& function, size_t slot, const std::string& derived) {
  const std::string rest = fmt::format(", {}, {})", slot, derived);
  if (function.is(Kind::kFunctionDeclaration)) {
    // It can be used above the place where it is written.
    Prepend(*function.parent,
            fmt::format("$quern.attach({}{};", function.Get(Role::kName).text, rest));
  } else {
    attachments_[&function].push_back(rest);
    Touch(function);
  }
}

std::string Edits::NewName() { return fmt::format("{}_{}", kReservedPrefix, names_++); }

std::string Printer::Print(const Node& node) {
  if (!edits_.touched_.contains(&node)) return std::string(node.text);
  std::string text = PrintParts(node);
  if (const auto found = edits_.attachments_.find(&node); found != edits_.attachments_.end()) {
    if (const std::optional<std::string> name = InferredName(node)) {
      text = fmt::format("{{[{0}]: {1}}}[{0}]", Quote(*name), text);
    }
    for (const std::string& rest : found->second)
      text = fmt::format(" $quern.attach({}{}", text, rest);
  }
  return text;
}

std::string Printer::PrintMember(const Node& object, const Node& key) {
  return fmt::format("({})[{}]", Print(object), Print(key));
}

std::string Printer::PrintMember(const Node& object, const std::string& name) {
  return fmt::format("({})[{}]", Print(object), Quote(name));
}

std::string Printer::PrintParts(const Node& node, std::string_view prologue) {
  if (const auto found = edits_.replacements_.find(&node); found != edits_.replacements_.end()) {
    // The space keeps it apart from a keyword, as in `return"a"in b`.
    return " " + found->second(*this);
  }
  std::string pending(prologue);
  if (const auto found = edits_.prologues_.find(&node); found != edits_.prologues_.end()) {
    pending += found->second;
  }
  std::string text;
  const char* done = node.begin();
  for (const Node* child : node.children) {
    text.append(done, child->begin());
    if (!pending.empty() && !IsDirective(*child)) text += ";" + std::exchange(pending, "");
    text += Print(*child);
    done = child->end();
  }
  return text.append(done, node.end());
}

std::string Quote(std::string_view text) {
  std::string quoted;
  AppendJsonString(text, quoted);
  return quoted;
}

}  // namespace quern::optimize
