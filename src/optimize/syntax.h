// A script as a compact tree, without comments, punctuation or parentheses.
#pragma once

#include <algorithm>
#include <cstdint>
#include <deque>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace quern::optimize {

struct Variable;

enum class Kind : uint8_t {
  // Statements.
  kProgram,
  kBlock,
  kExpressionStatement,
  kDeclaration,  // Its token is var, let or const.
  kDeclarator,
  kIf,
  kFor,
  kForIn,
  kForOf,
  kWhile,  // Or do…while.
  kReturn,
  kThrow,
  kTry,
  kCatch,
  kSwitch,
  kCases,
  kCase,
  kLabeled,
  kJump,
  kEmpty,  // Also a hole in an array.
  kWith,
  kFunctionDeclaration,
  kClassDeclaration,
  // Expressions.
  kFunction,
  kArrow,
  kMethod,  // Also a field or a static block of a class, which run like methods.
  kClass,
  kIdentifier,
  kThis,
  kMeta,  // super, new.target and import.
  kNumber,
  kString,
  kBoolean,
  kNull,
  kRegExp,
  kTemplate,
  kArray,
  kObject,
  kMember,  // Both a.b and a[b].
  kCall,
  kNew,
  kUnary,
  kUpdate,
  kBinary,
  kConditional,
  kAssignment,  // Its token is =, += and so on.
  kSequence,
  kSuspend,  // await and yield.
  // Parts of the above.
  kList,  // Parameters, arguments or the members of a class.
  kName,  // A property or a label.
  kPair,
  kSpread,  // Also a rest element.
  kArrayPattern,
  kObjectPattern,
  kDefault,
};

// What a node is to its parent.
enum class Role : uint8_t {
  kNone,
  kAlternative,
  kArguments,
  kBody,
  kCallee,
  kCondition,
  kConsequence,
  kInitializer,
  kKey,
  kLeft,
  kName,
  kObject,
  kParameters,
  kRight,
  kValue,
};

struct Node {
  Kind kind = Kind::kEmpty;
  Role role = Role::kNone;
  bool optional : 1 = false;   // A member or call with ?. before it.
  bool shorthand : 1 = false;  // An identifier that is its own key, as in {a}.
  bool suspends : 1 = false;   // A generator, an async function or a for await.
  bool accessor : 1 = false;   // A getter or setter.
  // Of a function or the program. Scopes sets these, with `function` and `variable`.
  bool strict : 1 = false;
  bool uses_this : 1 = false;
  bool uses_arguments : 1 = false;
  uint32_t variable_count = 0;

  uint32_t line = 0;
  std::string_view text;
  std::string_view token;  // The operator, the declaring keyword, or a regular expression's flags.
  Node* parent = nullptr;
  std::vector<Node*> children;  // In source order.
  Node* function = nullptr;     // The function or program whose code this is.
  Variable* variable = nullptr;

  bool is(Kind other) const { return kind == other; }
  const char* begin() const { return text.data(); }
  const char* end() const { return text.data() + text.size(); }
  bool Contains(const Node& other) const {
    return begin() <= other.begin() && other.end() <= end();
  }
  bool IsFunction() const {
    return is(Kind::kFunction) || is(Kind::kArrow) || is(Kind::kMethod) ||
           is(Kind::kFunctionDeclaration);
  }

  // The first child in that role. Find gives null if there is none.
  Node* Find(Role wanted) const;
  Node& Get(Role wanted) const { return *Find(wanted); }
  Node& Operand() const { return *children.front(); }
  // Every function has parameters, and every call or `new` has arguments.
  const std::vector<Node*>& Parameters() const { return Get(Role::kParameters).children; }
  const std::vector<Node*>& Arguments() const { return Get(Role::kArguments).children; }
};

// Its nodes point into the script's text, which must outlive it.
class SyntaxTree {
 public:
  // Null if the script has syntax that the grammar lacks, or nests too deeply to recurse over.
  static std::unique_ptr<SyntaxTree> Parse(std::string_view script);

  Node& program() { return nodes_.front(); }
  const Node& program() const { return nodes_.front(); }
  const std::deque<Node>& nodes() const { return nodes_; }

 private:
  std::deque<Node> nodes_;
};

// Whether `node` or anything in it passes `test`.
template <typename Test>
bool AnyNode(const Node& node, const Test& test) {
  return test(node) || std::ranges::any_of(node.children, [&test](const Node* child) {
           return AnyNode(*child, test);
         });
}

// Whether `node` is a member access whose key is `name`.
bool IsMember(const Node& node, std::string_view name);

// Whether `node` only reads variables and members, with literals and arithmetic in its keys.
bool IsPlainRead(const Node& node);

// Whether a ?. can cut short the chain of members and calls that `link` ends.
bool MayShortCircuit(const Node& link);

// Whether every path through it returns or throws.
bool EndsInReturn(const Node& statement);

// Whether `node` is stored to or deleted. For a declaration's name, whether it gets a value there.
bool IsTarget(const Node& node);

// The key and the value of a member of an object literal or pattern, other than a spread.
const Node& KeyOf(const Node& property);
const Node& ValueOf(const Node& property);

// The name that a key spells out, if it is not computed.
std::optional<std::string> StaticName(const Node& key);

// Whether it keeps its place among an object's fields, and means nothing to the language.
bool IsPlainName(const std::optional<std::string>& name);

// Such as "`counts[name]` on line 4", for messages.
std::string Mention(const Node& node);

}  // namespace quern::optimize
