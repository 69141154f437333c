#include "optimize/syntax.h"

#include "base/display.h"
#include "base/text.h"
#include "optimize/literals.h"

namespace quern::optimize {

Node* Node::Find(Role wanted) const {
  const auto found = std::ranges::find(children, wanted, &Node::role);
  return found == children.end() ? nullptr : *found;
}

bool IsMember(const Node& node, std::string_view name) {
  return node.is(Kind::kMember) && StaticName(node.Get(Role::kKey)) == name;
}

bool IsPlainRead(const Node& node) {
  return !AnyNode(node, [](const Node& part) {
    switch (part.kind) {
      case Kind::kIdentifier:
      case Kind::kName:
      case Kind::kNumber:
      case Kind::kString:
        return false;
      case Kind::kMember:
        return part.optional;
      case Kind::kBinary:
        return part.role != Role::kKey || (part.token != "+" && part.token != "-");
      default:
        return true;
    }
  });
}

bool MayShortCircuit(const Node& link) {
  if (!link.is(Kind::kMember) && !link.is(Kind::kCall)) return false;
  return link.optional || MayShortCircuit(link.Operand());
}

bool EndsInReturn(const Node& statement) {
  if (statement.is(Kind::kBlock)) {
    return std::ranges::any_of(statement.children,
                               [](const Node* inner) { return EndsInReturn(*inner); });
  }
  const Node* otherwise = statement.is(Kind::kIf) ? statement.Find(Role::kAlternative) : nullptr;
  if (otherwise == nullptr) return statement.is(Kind::kReturn) || statement.is(Kind::kThrow);
  return EndsInReturn(statement.Get(Role::kConsequence)) && EndsInReturn(*otherwise);
}

bool IsTarget(const Node& node) {
  const Node& parent = *node.parent;
  switch (parent.kind) {
    case Kind::kAssignment:
    case Kind::kForIn:
    case Kind::kForOf:
    case Kind::kDefault:
      return node.role == Role::kLeft;
    case Kind::kUpdate:
    case Kind::kArrayPattern:
    case Kind::kObjectPattern:
      return true;
    case Kind::kUnary:
      return parent.token == "delete";
    case Kind::kDeclarator:
      return node.role == Role::kName &&
             (parent.Find(Role::kValue) != nullptr || parent.parent->token != "var");
    case Kind::kPair:
      return node.role == Role::kValue && parent.parent->is(Kind::kObjectPattern);
    case Kind::kSpread:
      return IsTarget(parent);
    case Kind::kList:
      return parent.role == Role::kParameters;
    default:
      return node.role == Role::kName || node.role == Role::kParameters;
  }
}

const Node& KeyOf(const Node& property) {
  if (property.is(Kind::kDefault)) return property.Get(Role::kLeft);
  return property.shorthand ? property : property.Get(Role::kKey);
}

const Node& ValueOf(const Node& property) {
  return property.is(Kind::kPair) ? property.Get(Role::kValue) : property;
}

std::optional<std::string> StaticName(const Node& key) {
  if (key.is(Kind::kName) || key.shorthand) return std::string(key.text);
  if (key.is(Kind::kNumber)) {
    const std::optional<double> number = NumberLiteral(key.text);
    if (!number) return std::nullopt;
    std::string name;
    AppendNumber(*number, name);
    return name;
  }
  const bool literal = key.is(Kind::kString) || (key.is(Kind::kTemplate) && key.children.empty());
  return literal ? StringLiteral(key.text) : std::nullopt;
}

bool IsPlainName(const std::optional<std::string>& name) {
  return name && !ParseIndex(*name) && !IsInherited(*name) && *name != "toJSON";
}

std::string Mention(const Node& node) {
  constexpr size_t kLongest = 40;
  const size_t size =
      CharacterStart(node.text, std::min(node.text.find_first_of("\r\n"), kLongest));
  return "`" + std::string(node.text.substr(0, size)) + (size < node.text.size() ? "…" : "") +
         "` on line " + std::to_string(node.line);
}

}  // namespace quern::optimize
