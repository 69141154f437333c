#include "optimize/scopes.h"

namespace quern::optimize {
namespace {

using Binding = Variable::Binding;

bool AsksForStrictMode(const Node& body) {
  for (const Node* statement : body.children) {
    if (!IsDirective(*statement)) return false;
    const std::string_view text = statement->Operand().text;
    if (text.substr(1, text.size() - 2) == "use strict") return true;
  }
  return false;
}

bool IsInClass(const Node& function) {
  for (const Node* node = function.parent; node != function.function; node = node->parent) {
    if (node->is(Kind::kClass) || node->is(Kind::kClassDeclaration)) return true;
  }
  return false;
}

bool IsLoopOver(const Node& node) { return node.is(Kind::kForIn) || node.is(Kind::kForOf); }

// The function whose `this` and `arguments` the code at `node` sees.
Node& Receiver(const Node& node) {
  Node* function = node.function;
  while (function->is(Kind::kArrow)) function = function->function;
  return *function;
}

}  // namespace

bool IsDirective(const Node& statement) {
  return statement.is(Kind::kExpressionStatement) && statement.Operand().is(Kind::kString) &&
         statement.begin() == statement.Operand().begin();
}

const Node* Variable::Definition() const {
  if (writes.size() != 1) return nullptr;
  const Node& parent = *writes.front()->parent;
  if (binding == Binding::kFunction) return &parent;
  return parent.is(Kind::kDeclarator) ? parent.Find(Role::kValue) : nullptr;
}

Scopes::Scopes(SyntaxTree& tree) : program_(tree.program()) {
  program_.strict = AsksForStrictMode(program_);
  DeclareLexicals(program_, program_);
  for (const Node* statement : program_.children) DeclareVars(*statement, program_);
  for (Node* statement : program_.children) Resolve(*statement, program_);
}

const Variable* Scopes::Find(std::string_view name, const Node& place) const {
  return Lookup(name, &place);
}

Variable* Scopes::Lookup(std::string_view name, const Node* place) const {
  for (; place->parent != nullptr; place = place->parent) {
    const Node& scope = *place->parent;
    // A method's key and a declaration's name belong to the code around the function.
    if (scope.IsFunction() && place->function != &scope) continue;
    const auto names = names_.find(&scope);
    if (names == names_.end()) continue;
    const auto found = names->second.find(name);
    if (found != names->second.end()) return found->second;
  }
  return nullptr;
}

Variable& Scopes::Declare(std::string_view name, Binding binding, Node& scope) {
  Variable*& variable = names_[&scope][name];
  if (variable == nullptr || variable->binding == Binding::kOwnName) {
    Node& owner = scope.IsFunction() || &scope == &program_ ? scope : *scope.function;
    variable = &variables_.emplace_back(Variable{.name = name,
                                                 .binding = binding,
                                                 .scope = &scope,
                                                 .owner = &owner,
                                                 .index = owner.variable_count++});
  }
  return *variable;
}

void Scopes::DeclarePattern(const Node& pattern, Binding binding, Node& scope) {
  if (pattern.is(Kind::kIdentifier)) Declare(pattern.text, binding, scope);
  for (const Node* part : pattern.children) {
    if (IsTarget(*part) || part->is(Kind::kDeclarator) || part->role == Role::kName) {
      DeclarePattern(*part, binding, scope);
    }
  }
}

void Scopes::DeclareLexicals(const Node& block, Node& scope) {
  for (const Node* statement : block.children) {
    if (statement->is(Kind::kCase)) {
      DeclareLexicals(*statement, scope);
    } else if (statement->is(Kind::kFunctionDeclaration)) {
      Declare(statement->Get(Role::kName).text, Binding::kFunction, scope);
    } else if (statement->is(Kind::kClassDeclaration)) {
      Declare(statement->Get(Role::kName).text, Binding::kLexical, scope);
    } else if (statement->is(Kind::kDeclaration) && statement->token != "var") {
      DeclarePattern(*statement, Binding::kLexical, scope);
    }
  }
}

void Scopes::DeclareVars(const Node& node, Node& function) {
  if (node.is(Kind::kFunctionDeclaration) && !function.strict) {
    Declare(node.Get(Role::kName).text, Binding::kVar, function);
  }
  if (node.kind >= Kind::kFunctionDeclaration) return;
  if (node.token == "var") {
    DeclarePattern(IsLoopOver(node) ? node.Get(Role::kLeft) : node, Binding::kVar, function);
  }
  for (const Node* child : node.children) DeclareVars(*child, function);
}

void Scopes::Resolve(Node& node, Node& function) {
  node.function = &function;
  if (node.IsFunction()) return ResolveFunction(node);
  if (node.is(Kind::kIdentifier)) return ResolveIdentifier(node);
  if (node.is(Kind::kThis) || node.is(Kind::kMeta)) {
    Receiver(node).uses_this = true;
  } else if (node.is(Kind::kBlock) || node.is(Kind::kCases) || node.is(Kind::kFor)) {
    if (node.parent != &function || &function == &program_) DeclareLexicals(node, node);
  } else if (IsLoopOver(node) && !node.token.empty() && node.token != "var") {
    DeclarePattern(node.Get(Role::kLeft), Binding::kLexical, node);
  } else if (node.is(Kind::kCatch) || node.is(Kind::kClass)) {
    const Node* name = node.Find(node.is(Kind::kCatch) ? Role::kParameters : Role::kName);
    if (name != nullptr) DeclarePattern(*name, Binding::kLexical, node);
  }
  for (Node* child : node.children) Resolve(*child, function);
}

void Scopes::ResolveFunction(Node& function) {
  Node* body = function.Find(Role::kBody);
  const bool has_block = body != nullptr && body->is(Kind::kBlock);
  function.strict =
      function.function->strict || IsInClass(function) || (has_block && AsksForStrictMode(*body));
  if (Node* key = function.Find(Role::kKey)) Resolve(*key, *function.function);
  if (Node* name = function.Find(Role::kName)) {
    if (function.is(Kind::kFunction)) Declare(name->text, Binding::kOwnName, function);
    Resolve(*name, function.is(Kind::kFunction) ? function : *function.function);
    // Only the name of a declaration in a block can differ from the variable of its function.
    const Names& outside = names_[function.function];
    const auto copy = outside.find(name->text);
    if (function.is(Kind::kFunctionDeclaration) && !function.function->strict &&
        copy != outside.end() && copy->second != name->variable) {
      name->variable->hoisted = copy->second;
      copy->second->writes.push_back(name);
    }
  }
  // Default values do not see the body's variables.
  DeclarePattern(function.Get(Role::kParameters), Binding::kParameter, function);
  Resolve(function.Get(Role::kParameters), function);
  if (has_block) {
    DeclareLexicals(*body, function);
    DeclareVars(*body, function);
  }
  if (body != nullptr) Resolve(*body, function);
}

void Scopes::ResolveIdentifier(Node& identifier) {
  Variable* variable = Lookup(identifier.text, &identifier);
  if (identifier.text == "arguments") {
    Node& function = Receiver(identifier);
    function.uses_arguments = true;
    if (variable == nullptr || !function.Contains(*variable->scope)) {
      variable = &Declare(identifier.text, Binding::kArguments, function);
    }
  }
  if (variable == nullptr) variable = &Declare(identifier.text, Binding::kUndeclared, program_);
  identifier.variable = variable;

  const Node& parent = *identifier.parent;
  const bool written = IsTarget(identifier);
  const bool updated = parent.is(Kind::kUpdate) || parent.is(Kind::kUnary) ||
                       (parent.is(Kind::kAssignment) && parent.token != "=");
  if (written) variable->writes.push_back(&identifier);
  if (written ? updated : identifier.role != Role::kName) variable->reads.push_back(&identifier);
}

}  // namespace quern::optimize
