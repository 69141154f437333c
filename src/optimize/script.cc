#include "optimize/script.h"

#include <utility>

#include "optimize/dominance.h"

namespace quern::optimize {
namespace {

// `with` and a direct call of eval let any name mean anything.
bool HidesNames(const Node& node) {
  return node.is(Kind::kWith) || (node.is(Kind::kCall) && node.Get(Role::kCallee).text == "eval");
}

bool IsGetterKey(const Node& node) { return node.role == Role::kKey && StaticName(node) == "get"; }

}  // namespace

Script::Script(std::unique_ptr<SyntaxTree> tree) : tree_(std::move(tree)), scopes_(*tree_) {
  for (const Node& node : tree_->nodes()) Survey(node);
}

const Node* Script::FunctionOf(const Callback& callback) const {
  const auto found = callback.position ? functions_.find(*callback.position) : functions_.end();
  return found == functions_.end() ? nullptr : found->second;
}

void Script::Survey(const Node& node) {
  has_big_integers_ |=
      (node.is(Kind::kNumber) && node.text.ends_with('n')) || node.text == "BigInt";
  if (node.IsFunction()) {
    const Node& start = node.is(Kind::kArrow) ? node : node.Get(Role::kParameters);
    functions_.emplace(start.begin() - program().begin(), &node);
  }
  if (HidesNames(node)) obstacle_ = "the script has " + Mention(node);
  if (node.is(Kind::kIdentifier)) SurveyIdentifier(node);
  if (node.is(Kind::kNumber)) return;
  if (auto name = StaticName(node)) spelled_.insert(std::move(*name));
}

void Script::SurveyIdentifier(const Node& identifier) {
  if (identifier.text.starts_with(kReservedPrefix)) uses_reserved_names_ = true;
  if (identifier.variable->binding != Variable::Binding::kUndeclared) return;
  const Node& parent = *identifier.parent;
  if (IsMember(parent, "prototype")) {
    SurveyPrototype(parent);
  } else if (identifier.text == "RegExp" && identifier.role != Role::kCallee &&
             parent.token != "instanceof") {
    reads_last_match_ = true;
  }
}

// What Object.prototype gains, every record gains. A getter elsewhere makes any read a call.
void Script::SurveyPrototype(const Node& prototype) {
  const Node& use = *prototype.parent;
  const bool assigned = use.is(Kind::kMember) && IsTarget(use);
  const bool passed = use.role == Role::kArguments && use.children.front() == &prototype;
  if (assigned) added_methods_.insert(StaticName(use.Get(Role::kKey)).value_or(""));
  if (passed) added_methods_.insert("");
  const bool of_objects = prototype.Get(Role::kObject).text == "Object";
  if ((of_objects && (assigned || passed)) || (passed && AnyNode(use, IsGetterKey)) ||
      IsMember(use, "__defineGetter__")) {
    obstacle_ = "the script changes " + Mention(prototype);
  }
}

bool ReadsPrevious(const Node& function) {
  if (function.uses_arguments || AnyNode(function, HidesNames)) return true;
  if (function.Parameters().empty()) return false;
  const Node& first = *function.Parameters().front();
  const Node& name = first.is(Kind::kDefault) ? first.Get(Role::kLeft) : first;
  return !name.is(Kind::kIdentifier) || !IsScratch(*name.variable);
}

}  // namespace quern::optimize
