// ParseSelector: recursive descent, with a function for each level of precedence.

#include <algorithm>
#include <array>
#include <map>
#include <optional>
#include <tuple>
#include <utility>

#include "base/error.h"
#include "plan/selector.h"
#include "plan/selector_lexer.h"

namespace quern {
namespace {

using Op = SelectorNode::Op;
using Field = SelectorInput::Field;

// Bounds the recursion of the parser, and of everything that walks its tree.
constexpr int kMaxNesting = 200;

struct Operator {
  std::string_view spelling;
  Op op;
};

constexpr auto kComparisons = std::to_array<Operator>({{"==", Op::kEqual},
                                                       {"=", Op::kEqual},
                                                       {"!=", Op::kNotEqual},
                                                       {"<", Op::kLess},
                                                       {"<=", Op::kLessOrEqual},
                                                       {">", Op::kGreater},
                                                       {">=", Op::kGreaterOrEqual},
                                                       {"in", Op::kIn}});
constexpr auto kSums = std::to_array<Operator>({{"+", Op::kAdd}, {"-", Op::kSubtract}});
constexpr auto kProducts =
    std::to_array<Operator>({{"*", Op::kMultiply}, {"/", Op::kDivide}, {"%", Op::kRemainder}});

struct Function {
  std::string_view name;
  Op op;
  size_t fewest_arguments;
  size_t most_arguments;
};

constexpr auto kFunctions = std::to_array<Function>({{"floor", Op::kFloor, 1, 1},
                                                     {"round", Op::kRound, 1, 1},
                                                     {"ceil", Op::kCeil, 1, 1},
                                                     {"string", Op::kString, 1, 2},
                                                     {"number", Op::kNumber, 1, 2},
                                                     {"boolean", Op::kBoolean, 1, 2},
                                                     {"defined", Op::kDefined, 1, 1},
                                                     {"has_prefix", Op::kHasPrefix, 2, 2},
                                                     {"has_suffix", Op::kHasSuffix, 2, 2},
                                                     {"datetime", Op::kDateTime, 1, 1}});

// A node, with what the parser must know of the tree beneath it.
struct Term {
  SelectorNode node;
  int height = 0;
  bool reads_input = false;
};

Term Leaf(Op op, size_t index) {
  Term term;
  term.node.op = op;
  term.node.index = static_cast<uint32_t>(index);
  term.reads_input = op == Op::kInput;
  return term;
}

Term Constant(Value value) {
  Term term;
  term.node.constant = std::move(value);
  return term;
}

bool IsConstant(const SelectorNode& node) { return node.op == Op::kConstant; }

class Parser {
 public:
  Parser(std::string_view text, SelectorScope scope) : lexer_(text), scope_(scope) {}

  Selector Parse() && {
    Term root = AtEnd() ? Constant(Value::Bool(true)) : Or();
    if (!AtEnd()) lexer_.FailExpecting("an operator");
    return {.root = std::move(root.node), .inputs = std::move(inputs_)};
  }

 private:
  using Rule = Term (Parser::*)();

  Term Or() { return Junction("or", Op::kOr, &Parser::And); }
  Term And() { return Junction("and", Op::kAnd, &Parser::Negation); }

  Term Negation() {
    return lexer_.Accept("not") ? Apply(Op::kNot, Nested(&Parser::Negation)) : Comparison();
  }

  Term Comparison() {
    Term left = Chain(Sum(), kComparisons, &Parser::Sum);
    while (lexer_.Accept("not")) {
      lexer_.Expect("in");
      left = Chain(Apply(Op::kNot, Apply(Op::kIn, std::move(left), Sum())), kComparisons,
                   &Parser::Sum);
    }
    return left;
  }

  Term Sum() { return Chain(Product(), kSums, &Parser::Product); }
  Term Product() { return Chain(Signed(), kProducts, &Parser::Signed); }

  Term Signed() {
    if (lexer_.Accept("-")) return Apply(Op::kNegate, Nested(&Parser::Signed));
    Term term = Atom();
    while (lexer_.Accept("[")) term = Apply(Op::kIndex, std::move(term), Enclosed("]"));
    return term;
  }

  Term Atom() {
    if (lexer_.next().kind == SelectorToken::Kind::kLiteral) return Constant(lexer_.Take().literal);
    if (lexer_.Accept("(")) return Enclosed(")");
    if (lexer_.Accept("[")) return Combine(Op::kList, Items("]"));
    if (lexer_.next().kind != SelectorToken::Kind::kName) lexer_.FailExpecting("a value");
    const SelectorToken name = lexer_.Take();
    if (lexer_.Accept("(")) return name.text == "any" ? Any() : Call(name);
    const auto variable = std::find(variables_.rbegin(), variables_.rend(), name.text);
    if (variable != variables_.rend()) return Leaf(Op::kVariable, variables_.rend() - variable - 1);
    return Record(name);
  }

  Term Call(const SelectorToken& name) {
    const auto* function = std::ranges::find(kFunctions, name.text, &Function::name);
    if (function == kFunctions.end()) {
      lexer_.Fail(name, fmt::format("unknown function '{}'", name.text));
    }
    std::vector<Term> arguments = Items(")");
    if (arguments.size() < function->fewest_arguments ||
        arguments.size() > function->most_arguments) {
      lexer_.Fail(name, fmt::format("wrong number of arguments for {}()", name.text));
    }
    Term call = Combine(function->op, std::move(arguments));
    // A misspelt date would otherwise match nothing, in silence.
    if (function->op == Op::kDateTime && IsConstant(call.node) && call.node.constant.nullish()) {
      lexer_.Fail(name, "datetime() needs \"YYYY-MM-DDTHH:MM:SS\" or epoch seconds");
    }
    return call;
  }

  Term Any() {
    if (lexer_.next().kind != SelectorToken::Kind::kName) lexer_.FailExpecting("a variable's name");
    const std::string_view variable = lexer_.Take().text;
    lexer_.Expect(",");
    Term list = Enclosed(",");
    variables_.push_back(variable);
    Term test = Enclosed(")");
    variables_.pop_back();
    return Apply(Op::kAny, std::move(list), std::move(test));
  }

  // What follows `properties`, `user` or `event`.
  Term Record(const SelectorToken& root) {
    const bool of_profile = NamesProfile(root);
    lexer_.Expect("[");
    Term key = Enclosed("]");
    if (!IsConstant(key.node) || !key.node.constant.is(Value::Kind::kString)) {
      return Apply(Op::kIndex, Input(of_profile, Field::kAllProperties), std::move(key));
    }
    const std::string& name = key.node.constant.text();
    if (name == "$time") {
      return Apply(Op::kDateTime, Apply(Op::kDivide, Input(of_profile, Field::kTime),
                                        Constant(Value::Number(1000))));
    }
    if (name == "$distinct_id") return Input(of_profile, Field::kDistinctId);
    if (name == "$event_name" && !of_profile) return Input(of_profile, Field::kEventName);
    return Input(of_profile, Field::kProperty, name);
  }

  bool NamesProfile(const SelectorToken& root) const {
    if (root.text == "properties") return scope_ == SelectorScope::kProfile;
    if (root.text == "user") {
      if (scope_ != SelectorScope::kEvent) return true;
      lexer_.Fail(root, "an event selector cannot read user[...]; use the selectors of join()");
    }
    if (root.text == "event") {
      if (scope_ != SelectorScope::kProfile) return false;
      lexer_.Fail(root, "a user selector cannot read event[...]; use the selectors of join()");
    }
    lexer_.Fail(root, fmt::format("unknown name '{}'", root.text));
  }

  Term Input(bool of_profile, Field field, const std::string& property = {}) {
    const auto [entry, added] = indexes_.try_emplace({of_profile, field, property}, inputs_.size());
    if (added) inputs_.push_back({.of_profile = of_profile, .field = field, .property = property});
    return Leaf(Op::kInput, entry->second);
  }

  // One node holds a whole run of `and` or `or`, so that a run of any length is shallow.
  Term Junction(std::string_view word, Op op, Rule operand) {
    std::vector<Term> terms;
    terms.push_back((this->*operand)());
    while (lexer_.Accept(word)) terms.push_back((this->*operand)());
    return terms.size() == 1 ? std::move(terms[0]) : Combine(op, std::move(terms));
  }

  Term Chain(Term left, std::span<const Operator> operators, Rule operand) {
    while (const std::optional<Op> op = AcceptOperator(operators)) {
      left = Apply(*op, std::move(left), (this->*operand)());
    }
    return left;
  }

  std::optional<Op> AcceptOperator(std::span<const Operator> operators) {
    for (const Operator& candidate : operators) {
      if (lexer_.Accept(candidate.spelling)) return candidate.op;
    }
    return {};
  }

  Term Enclosed(std::string_view closer) {
    Term term = Nested(&Parser::Or);
    lexer_.Expect(closer);
    return term;
  }

  std::vector<Term> Items(std::string_view closer) {
    std::vector<Term> items;
    if (lexer_.Accept(closer)) return items;
    items.push_back(Nested(&Parser::Or));
    while (lexer_.Accept(",")) items.push_back(Nested(&Parser::Or));
    lexer_.Expect(closer);
    return items;
  }

  Term Nested(Rule rule) {
    CheckNesting(++depth_);
    Term term = (this->*rule)();
    --depth_;
    return term;
  }

  template <typename... Terms>
  Term Apply(Op op, Terms... operands) const {
    std::vector<Term> terms;
    (terms.push_back(std::move(operands)), ...);
    return Combine(op, std::move(terms));
  }

  Term Combine(Op op, std::vector<Term> operands) const {
    Term term = Leaf(op, 0);
    for (Term& operand : operands) {
      term.height = std::max(term.height, operand.height + 1);
      term.reads_input |= operand.reads_input;
      term.node.operands.push_back(std::move(operand.node));
    }
    CheckNesting(term.height);
    const bool known = variables_.empty() ? !term.reads_input
                                          : std::ranges::all_of(term.node.operands, IsConstant);
    return known ? Constant(EvaluateSelector(term.node, {})) : std::move(term);
  }

  void CheckNesting(int levels) const {
    if (levels <= kMaxNesting) return;
    lexer_.Fail(lexer_.next(), fmt::format("more than {} levels of nesting", kMaxNesting));
  }

  bool AtEnd() const { return lexer_.next().kind == SelectorToken::Kind::kEnd; }

  SelectorLexer lexer_;
  SelectorScope scope_;
  int depth_ = 0;
  std::vector<std::string_view> variables_;  // Of the enclosing calls of any(), outermost first.
  std::vector<SelectorInput> inputs_;
  std::map<std::tuple<bool, Field, std::string>, size_t> indexes_;  // Into inputs_.
};

}  // namespace

Selector ParseSelector(std::string_view text, SelectorScope scope) {
  return Parser(text, scope).Parse();
}

}  // namespace quern
