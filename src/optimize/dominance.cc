#include "optimize/dominance.h"

#include <algorithm>
#include <vector>

namespace quern::optimize {
namespace {

// The block, case or loop whose remainder can only be reached through `expression`, or null.
const Node* RegionAfter(const Node& expression) {
  const Node* node = &expression;
  while (node->parent->is(Kind::kSequence) || node->parent->is(Kind::kDeclaration) ||
         node->parent->is(Kind::kExpressionStatement)) {
    node = node->parent;
  }
  const Node& region = *node->parent;
  const bool in_order = region.is(Kind::kBlock) || region.is(Kind::kProgram) ||
                        (region.is(Kind::kCase) && node->role == Role::kBody) ||
                        node->role == Role::kInitializer;
  return in_order ? &region : nullptr;
}

// Whether `write` stores a value before `later`.
bool Covers(const Node& write, const Node& later) {
  const Node& parent = *write.parent;
  if (parent.is(Kind::kForIn) || parent.is(Kind::kForOf)) {
    return parent.Get(Role::kBody).Contains(later);
  }
  const bool stores =
      parent.is(Kind::kDeclarator) || (parent.is(Kind::kAssignment) && parent.token == "=");
  return stores && Precedes(parent, later);
}

// Only so many writes are tried for each read, which keeps the passes linear.
constexpr size_t kWritesTried = 32;

template <typename Test>
bool AnyWrite(const Variable& variable, const Test& test) {
  const auto first = variable.writes.begin();
  const auto count = static_cast<ptrdiff_t>(std::min(variable.writes.size(), kWritesTried));
  return std::any_of(first, first + count, test);
}

}  // namespace

bool Precedes(const Node& expression, const Node& later) {
  const Node* region = RegionAfter(expression);
  return region != nullptr && expression.end() <= later.begin() && later.end() <= region->end();
}

bool IsAssignedAt(const Node& read) {
  return AnyWrite(*read.variable, [&read](const Node* write) {
    if (!Covers(*write, read)) return false;
    // A declared function can be called from above the place where it is written.
    const Node* outermost = &read;
    while (outermost->function != write->function) outermost = outermost->function;
    return !outermost->is(Kind::kFunctionDeclaration);
  });
}

bool IsAssignedOnReturn(const Variable& variable) {
  if (variable.writes.empty()) return false;
  const Node& write = *variable.writes.front();
  const Node& owner = *variable.owner;
  const Node* body = owner.is(Kind::kProgram) ? &owner : owner.Find(Role::kBody);
  if (variable.binding == Variable::Binding::kFunction) return variable.scope == &owner;
  if (!write.parent->is(Kind::kDeclarator) || RegionAfter(*write.parent) != body) return false;
  const auto leaves = [&owner](const Node& node) {
    return node.is(Kind::kReturn) && node.function == &owner;
  };
  return body == &owner || std::ranges::none_of(body->children, [&](const Node* statement) {
           return statement->end() <= write.begin() && AnyNode(*statement, leaves);
         });
}

bool IsScratch(const Variable& variable) {
  return std::ranges::all_of(variable.reads, [&variable](const Node* read) {
    return AnyWrite(variable, [read](const Node* write) {
      return write->function == read->function && Covers(*write, *read);
    });
  });
}

}  // namespace quern::optimize
