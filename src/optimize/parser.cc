// Turns tree-sitter's concrete tree into a SyntaxTree.
#include <tree_sitter/api.h>

#include <unordered_map>

#include "optimize/syntax.h"

// NOLINTNEXTLINE(readability-identifier-naming): the grammar's name.
extern "C" const TSLanguage* tree_sitter_javascript();

namespace quern::optimize {
namespace {

// Every pass recurses over the tree.
constexpr int kDeepest = 600;

enum class Treatment : uint8_t { kRefuse, kKeep, kLeaf, kShorthand, kUnwrap, kDrop, kToken };

struct Rule {
  Kind kind = Kind::kEmpty;
  Treatment treatment = Treatment::kKeep;
};

Rule RuleFor(std::string_view symbol) {
  using enum Kind;
  using enum Treatment;
  // clang-format off
  static const std::unordered_map<std::string_view, Rule> kRules = {
      {"program", {kProgram}}, {"statement_block", {kBlock}},
      {"expression_statement", {kExpressionStatement}}, {"variable_declaration", {kDeclaration}},
      {"lexical_declaration", {kDeclaration}}, {"variable_declarator", {kDeclarator}},
      {"if_statement", {kIf}}, {"for_statement", {kFor}}, {"for_in_statement", {kForIn}},
      {"while_statement", {kWhile}}, {"do_statement", {kWhile}}, {"return_statement", {kReturn}},
      {"throw_statement", {kThrow}}, {"try_statement", {kTry}}, {"catch_clause", {kCatch}},
      {"switch_statement", {kSwitch}}, {"switch_body", {kCases}}, {"switch_case", {kCase}},
      {"switch_default", {kCase}}, {"labeled_statement", {kLabeled}}, {"with_statement", {kWith}},
      {"break_statement", {kJump, kLeaf}}, {"continue_statement", {kJump, kLeaf}},
      {"empty_statement", {kEmpty, kLeaf}}, {"debugger_statement", {kEmpty, kLeaf}},
      {"function_declaration", {kFunctionDeclaration}}, {"function_expression", {kFunction}},
      {"generator_function_declaration", {kFunctionDeclaration}},
      {"generator_function", {kFunction}}, {"arrow_function", {kArrow}},
      {"method_definition", {kMethod}}, {"field_definition", {kMethod}},
      {"class_static_block", {kMethod}}, {"class", {kClass}},
      {"class_declaration", {kClassDeclaration}}, {"class_body", {kList}},
      {"formal_parameters", {kList}}, {"arguments", {kList}},
      {"identifier", {kIdentifier, kLeaf}}, {"undefined", {kIdentifier, kLeaf}},
      {"shorthand_property_identifier", {kIdentifier, kShorthand}},
      {"shorthand_property_identifier_pattern", {kIdentifier, kShorthand}},
      {"property_identifier", {kName, kLeaf}}, {"private_property_identifier", {kName, kLeaf}},
      {"statement_identifier", {kName, kLeaf}}, {"this", {kThis, kLeaf}}, {"super", {kMeta, kLeaf}},
      {"meta_property", {kMeta, kLeaf}}, {"import", {kMeta, kLeaf}}, {"number", {kNumber, kLeaf}},
      {"string", {kString, kLeaf}}, {"true", {kBoolean, kLeaf}}, {"false", {kBoolean, kLeaf}},
      {"null", {kNull, kLeaf}}, {"regex", {kRegExp, kLeaf}}, {"template_string", {kTemplate}},
      {"array", {kArray}}, {"object", {kObject}}, {"member_expression", {kMember}},
      {"subscript_expression", {kMember}}, {"call_expression", {kCall}}, {"new_expression", {kNew}},
      {"unary_expression", {kUnary}}, {"update_expression", {kUpdate}},
      {"binary_expression", {kBinary}}, {"ternary_expression", {kConditional}},
      {"assignment_expression", {kAssignment}}, {"augmented_assignment_expression", {kAssignment}},
      {"sequence_expression", {kSequence}}, {"await_expression", {kSuspend}},
      {"yield_expression", {kSuspend}}, {"pair", {kPair}}, {"pair_pattern", {kPair}},
      {"spread_element", {kSpread}}, {"rest_pattern", {kSpread}},
      {"array_pattern", {kArrayPattern}}, {"object_pattern", {kObjectPattern}},
      {"assignment_pattern", {kDefault}}, {"object_assignment_pattern", {kDefault}},
      {"parenthesized_expression", {kEmpty, kUnwrap}}, {"else_clause", {kEmpty, kUnwrap}},
      {"computed_property_name", {kEmpty, kUnwrap}}, {"template_substitution", {kEmpty, kUnwrap}},
      {"finally_clause", {kEmpty, kUnwrap}}, {"class_heritage", {kEmpty, kUnwrap}},
      {"comment", {kEmpty, kDrop}}, {"hash_bang_line", {kEmpty, kDrop}},
      {"string_fragment", {kEmpty, kDrop}}, {"escape_sequence", {kEmpty, kDrop}},
      {"optional_chain", {kEmpty, kToken}},
  };
  // clang-format on
  const auto found = kRules.find(symbol);
  return found == kRules.end() ? Rule{kEmpty, kRefuse} : found->second;
}

Role RoleFor(std::string_view field) {
  using enum Role;
  // clang-format off
  static const std::unordered_map<std::string_view, Role> kRoles = {
      {"alternative", kAlternative}, {"arguments", kArguments}, {"body", kBody},
      {"function", kCallee}, {"constructor", kCallee}, {"condition", kCondition},
      {"consequence", kConsequence}, {"initializer", kInitializer}, {"key", kKey},
      {"property", kKey}, {"index", kKey}, {"left", kLeft}, {"name", kName}, {"object", kObject},
      {"parameter", kParameters}, {"parameters", kParameters}, {"right", kRight}, {"value", kValue},
  };
  // clang-format on
  const auto found = kRoles.find(field);
  return found == kRoles.end() ? kNone : found->second;
}

// The tables above, by the grammar's numbers.
struct Grammar {
  const TSLanguage* language = tree_sitter_javascript();
  std::vector<Rule> rules;
  std::vector<Role> roles = {Role::kNone};

  Grammar() {
    for (uint32_t id = 0; id < ts_language_symbol_count(language); ++id) {
      const bool named = ts_language_symbol_type(language, id) == TSSymbolTypeRegular;
      rules.push_back(named ? RuleFor(ts_language_symbol_name(language, id))
                            : Rule{.treatment = Treatment::kToken});
    }
    for (uint32_t id = 1; id <= ts_language_field_count(language); ++id) {
      roles.push_back(RoleFor(ts_language_field_name_for_id(language, id)));
    }
  }
};

class Converter {
 public:
  Converter(const Grammar& grammar, std::string_view script, TSNode root, std::deque<Node>& nodes)
      : grammar_(grammar), script_(script), cursor_(ts_tree_cursor_new(root)), nodes_(nodes) {}
  Converter(const Converter&) = delete;
  Converter& operator=(const Converter&) = delete;
  ~Converter() { ts_tree_cursor_delete(&cursor_); }

  bool Run() {
    Node& program = nodes_.emplace_back(Node{.kind = Kind::kProgram, .line = 1, .text = script_});
    return ConvertChildren(program, std::nullopt, 0);
  }

 private:
  // What a wrapper holds takes the wrapper's role, as `forced`.
  bool ConvertChildren(Node& parent, std::optional<Role> forced, int depth) {
    if (depth > kDeepest) return false;
    if (!ts_tree_cursor_goto_first_child(&cursor_)) return true;
    do {
      if (!Convert(parent, forced, depth + 1)) return false;
    } while (ts_tree_cursor_goto_next_sibling(&cursor_));
    return ts_tree_cursor_goto_parent(&cursor_);
  }

  bool Convert(Node& parent, std::optional<Role> forced, int depth) {
    const TSNode source = ts_tree_cursor_current_node(&cursor_);
    const Rule rule = grammar_.rules[ts_node_symbol(source)];
    if (rule.treatment == Treatment::kRefuse) return false;
    if (rule.treatment == Treatment::kDrop) return true;
    const uint32_t begin = ts_node_start_byte(source);
    const std::string_view text = script_.substr(begin, ts_node_end_byte(source) - begin);
    if (rule.treatment == Treatment::kToken) return forced || TakeToken(parent, text);

    const Role role = forced.value_or(grammar_.roles[ts_tree_cursor_current_field_id(&cursor_)]);
    if (rule.treatment == Treatment::kUnwrap) return ConvertChildren(parent, role, depth);
    Node& node = Add(parent, rule.kind, role, text);
    node.line = ts_node_start_point(source).row + 1;
    node.shorthand = rule.treatment == Treatment::kShorthand;
    if (node.is(Kind::kRegExp)) node.token = text.substr(text.rfind('/') + 1);
    // One name can be spelled in several ways with escapes.
    if (node.is(Kind::kIdentifier) || node.is(Kind::kName)) return text.find('\\') == text.npos;
    if (rule.treatment != Treatment::kKeep) return true;
    if (!ConvertChildren(node, std::nullopt, depth)) return false;
    Normalize(node);
    return true;
  }

  bool TakeToken(Node& node, std::string_view token) {
    switch (node.kind) {
      case Kind::kUnary:
      case Kind::kUpdate:
      case Kind::kBinary:
      case Kind::kAssignment:
      case Kind::kDeclaration:
        if (node.token.empty()) node.token = token;
        return true;
      case Kind::kForIn:
        if (token == "of") node.kind = Kind::kForOf;
        if (token == "await") node.suspends = true;
        if (token == "var" || token == "let" || token == "const") node.token = token;
        return token != "using" && token != "=";
      case Kind::kArray:
      case Kind::kArrayPattern:
        if (token == ",") TakeComma(node, token);
        return true;
      default:
        if (token == "?.") node.optional = true;
        if (token == "async" || token == "*") node.suspends = true;
        if (token == "get" || token == "set") node.accessor = true;
        return true;
    }
  }

  // A comma with no item since the last one, which the array's token holds, makes a hole.
  void TakeComma(Node& array, std::string_view comma) {
    const bool has_item =
        !array.children.empty() &&
        (array.token.empty() || array.children.back()->end() > array.token.data());
    if (!has_item) Add(array, Kind::kEmpty, Role::kNone, comma.substr(0, 0));
    array.token = comma;
  }

  void Normalize(Node& node) {
    if (node.is(Kind::kMethod)) {
      for (Node* child : node.children) {
        if (child->role == Role::kName) child->role = Role::kKey;
        if (child->role == Role::kValue) child->role = Role::kBody;
      }
    }
    if (node.IsFunction()) EnsureList(node, Role::kParameters);
    if (node.is(Kind::kCall) || node.is(Kind::kNew)) EnsureList(node, Role::kArguments);
  }

  // Makes a list of an arrow's bare parameter or a tag's template, or adds an empty one.
  void EnsureList(Node& node, Role role) {
    Node* item = node.Find(role);
    if (item == nullptr) {
      Add(node, Kind::kList, role, node.text.substr(node.text.size()));
    } else if (!item->is(Kind::kList)) {
      Node& inner = nodes_.emplace_back(*item);
      for (Node* child : inner.children) child->parent = &inner;
      inner.role = Role::kNone;
      inner.parent = item;
      item->kind = Kind::kList;
      item->children = {&inner};
    }
  }

  Node& Add(Node& parent, Kind kind, Role role, std::string_view text) {
    Node& node = nodes_.emplace_back(
        Node{.kind = kind, .role = role, .line = parent.line, .text = text, .parent = &parent});
    parent.children.push_back(&node);
    return node;
  }

  const Grammar& grammar_;
  std::string_view script_;
  TSTreeCursor cursor_;
  std::deque<Node>& nodes_;
};

}  // namespace

std::unique_ptr<SyntaxTree> SyntaxTree::Parse(std::string_view script) {
  static const Grammar kGrammar;
  const std::unique_ptr<TSParser, decltype(&ts_parser_delete)> parser(ts_parser_new(),
                                                                      ts_parser_delete);
  ts_parser_set_language(parser.get(), kGrammar.language);
  const std::unique_ptr<TSTree, decltype(&ts_tree_delete)> concrete(
      ts_parser_parse_string(parser.get(), nullptr, script.data(), script.size()), ts_tree_delete);
  const TSNode root = ts_tree_root_node(concrete.get());
  if (ts_node_has_error(root)) return nullptr;
  auto tree = std::make_unique<SyntaxTree>();
  return Converter(kGrammar, script, root, tree->nodes_).Run() ? std::move(tree) : nullptr;
}

}  // namespace quern::optimize
