// Which variable each identifier means.
#pragma once

#include <cstdint>
#include <deque>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "optimize/syntax.h"

namespace quern::optimize {

struct Variable {
  enum class Binding : uint8_t {
    kUndeclared,
    kVar,
    kLexical,
    kFunction,
    kParameter,
    kOwnName,  // Of a function expression.
    kArguments,
  };
  std::string_view name;
  Binding binding = Binding::kUndeclared;
  const Node* scope = nullptr;  // The function, block, loop or catch clause that declares it.
  const Node* owner = nullptr;  // The function or program that has a copy for each call.
  uint32_t index = 0;           // Among the owner's variables.
  // Identifiers, in source order. `x += 1` is in both.
  std::vector<const Node*> reads;
  std::vector<const Node*> writes;
  // Sloppy code copies a function that is declared in a block to this variable outside it.
  Variable* hoisted = nullptr;

  // Whether it is a property of the global object.
  bool IsGlobal() const { return scope->is(Kind::kProgram) && binding != Binding::kLexical; }
  // The function declaration or initial expression that is the only thing ever stored in it.
  const Node* Definition() const;
};

class Scopes {
 public:
  // Fills in the tree's `function` and `variable` links, and the facts about its functions.
  explicit Scopes(SyntaxTree& tree);

  // What `name` would mean at `place`, or null for a global that the script never mentions.
  const Variable* Find(std::string_view name, const Node& place) const;

  const std::deque<Variable>& variables() const { return variables_; }

 private:
  using Names = std::unordered_map<std::string_view, Variable*>;

  Variable* Lookup(std::string_view name, const Node* place) const;
  Variable& Declare(std::string_view name, Variable::Binding binding, Node& scope);
  void DeclarePattern(const Node& pattern, Variable::Binding binding, Node& scope);
  void DeclareLexicals(const Node& block, Node& scope);
  void DeclareVars(const Node& node, Node& function);
  void Resolve(Node& node, Node& function);
  void ResolveFunction(Node& function);
  void ResolveIdentifier(Node& identifier);

  Node& program_;
  std::deque<Variable> variables_;
  std::unordered_map<const Node*, Names> names_;
};

// Whether `statement` is a string such as "use strict", which counts only at the top of a body.
bool IsDirective(const Node& statement);

}  // namespace quern::optimize
