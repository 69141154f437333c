#include "exec/expressions/predicates.h"

#include <algorithm>
#include <map>
#include <set>

#include "exec/columns/kernels.h"
#include "exec/expressions/paths.h"
#include "exec/expressions/tabulation.h"
#include "plan/casts.h"

namespace quern {
namespace {

using Op = SelectorNode::Op;

constexpr uint32_t Truth(bool value) { return kFalseCode + (value ? 1 : 0); }

Expression Combine(Op op, std::vector<Expression> operands) {
  if (operands.size() == 1 && op != Op::kNot) return operands[0];
  return [op, operands = std::move(operands)](ColumnBatch& batch) {
    Vector result = operands[0](batch);
    for (const Expression& operand : std::span(operands).subspan(1)) {
      const Vector next = operand(batch);
      // The two codes differ in their last bit only.
      if (op == Op::kAnd) {
        std::ranges::transform(result.codes, next.codes, result.codes.begin(), std::bit_and());
      } else {
        std::ranges::transform(result.codes, next.codes, result.codes.begin(), std::bit_or());
      }
    }
    if (op == Op::kNot) {
      for (uint32_t& code : result.codes) code ^= 1;
    }
    return result;
  };
}

template <typename Compare>
Expression CompareNumbers(uint32_t column, double constant) {
  return [column, constant](ColumnBatch& batch) {
    const Vector& input = batch.Column(column);
    Vector result{Buffer<uint32_t>(input.size(), kFalseCode)};
    uint32_t* const out = result.codes.data();
    for (size_t row = 0; row < input.numbers.size(); ++row) {
      out[row] = Truth(Compare()(input.numbers[row], constant));
    }
    for (size_t row = 0; row < input.codes.size(); ++row) {
      out[row] = input.codes[row] == kNumberCode ? out[row] : uint32_t{kFalseCode};
    }
    return result;
  };
}

// Splits a selector at `and`, `or` and `not` into tests that are either a comparison of numbers or
// a table of a few columns.
class SelectorCompiler {
 public:
  SelectorCompiler(Context& context, const std::string& text, SelectorScope scope,
                   const Shape& record)
      : context_(context), selector_(ParseSelector(text, scope)) {
    for (const SelectorInput& input : selector_.inputs) {
      inputs_.push_back(Locate(input, scope, record));
    }
  }

  Expression Compile() { return Compile(selector_.root); }

 private:
  Shape Locate(const SelectorInput& input, SelectorScope scope, const Shape& record) const {
    using Field = SelectorInput::Field;
    Path path;
    if (scope == SelectorScope::kJoin) path.emplace_back(input.of_profile ? "user" : "event");
    path.emplace_back(input.field == Field::kTime         ? "time"
                      : input.field == Field::kDistinctId ? "distinct_id"
                      : input.field == Field::kEventName  ? "name"
                                                          : "properties");
    if (input.field == Field::kProperty) path.push_back(input.property);
    Shape part = FindPart(context_, record, path).value_or(Shape());
    if (part.is(Shape::Kind::kOptional)) part = Shape(part.children[0]);
    if (!part.is(Shape::Kind::kProperties)) return part;
    std::vector<std::pair<std::string, Shape>> fields;
    for (const ColumnInfo& info : context_.snapshot().properties(part.table)) {
      fields.emplace_back(info.name, PropertyShape(context_.snapshot(), part, fields.size()));
    }
    return Shape::Object(std::move(fields));
  }

  Expression Compile(const SelectorNode& node) {
    const std::set<uint32_t> used = InputsOf(node);
    const bool one_table = used.size() <= 1 && std::ranges::none_of(used, [&](uint32_t input) {
                             return (inputs_[input].holds & kVaried) != 0;
                           });
    if (one_table) return Table(node, used);
    // `not` of anything but a test or undefined is undefined, which its table knows.
    if (node.op == Op::kAnd || node.op == Op::kOr ||
        (node.op == Op::kNot && node.operands[0].op >= Op::kOr && node.operands[0].op <= Op::kIn)) {
      std::vector<Expression> operands;
      operands.reserve(node.operands.size());
      for (const SelectorNode& operand : node.operands) operands.push_back(Compile(operand));
      return Combine(node.op, std::move(operands));
    }
    const Expression direct = Direct(node);
    return direct ? direct : Table(node, used);
  }

  // A test of one column that needs no table, or else null.
  Expression Direct(const SelectorNode& node) const {
    if (node.operands.empty() || node.operands[0].op != Op::kInput) return nullptr;
    const uint32_t input = node.operands[0].index;
    if (!inputs_[input].is(Shape::Kind::kColumn)) return nullptr;
    const uint32_t column = inputs_[input].column;
    if (node.op == Op::kDefined) {
      return [column](ColumnBatch& batch) {
        Vector result{batch.Column(column).codes};
        for (uint32_t& code : result.codes) code = Truth(code > kNullCode);
        result.codes.resize(batch.size(), uint32_t{kTrueCode});
        return result;
      };
    }
    const SelectorNode& right = node.operands.back();
    if (right.op != Op::kConstant || !right.constant.is(Value::Kind::kNumber)) return nullptr;
    const double constant = right.constant.number();
    switch (node.op) {
      case Op::kEqual:
        return CompareNumbers<std::equal_to<>>(column, constant);
      case Op::kNotEqual:
        return Combine(Op::kNot, {CompareNumbers<std::equal_to<>>(column, constant)});
      case Op::kLess:
        return CompareNumbers<std::less<>>(column, constant);
      case Op::kLessOrEqual:
        return CompareNumbers<std::less_equal<>>(column, constant);
      case Op::kGreater:
        return CompareNumbers<std::greater<>>(column, constant);
      case Op::kGreaterOrEqual:
        return CompareNumbers<std::greater_equal<>>(column, constant);
      default:
        return nullptr;
    }
  }

  Expression Table(const SelectorNode& node, const std::set<uint32_t>& used) const {
    std::map<uint32_t, Shape> shapes;
    std::vector<Dependency> dependencies;
    for (const uint32_t input : used) {
      shapes.emplace(input, inputs_[input]);
      for (const Shape& column : inputs_[input].Columns()) dependencies.push_back({column});
    }
    return TabulateCodes(
        context_, dependencies, [node, shapes, count = inputs_.size()](ColumnBatch& batch) {
          std::map<uint32_t, Vector> vectors;
          for (const auto& [input, shape] : shapes) vectors.emplace(input, Assemble(shape, batch));
          std::vector<Value> values(count);
          Vector result{Buffer<uint32_t>(batch.size())};
          for (uint32_t row = 0; row < batch.size(); ++row) {
            for (const auto& [input, vector] : vectors) values[input] = vector.At(row);
            result.codes[row] = Truth(CastToBoolean(EvaluateSelector(node, values)));
          }
          return result;
        });
  }

  Context& context_;
  Selector selector_;
  std::vector<Shape> inputs_;
};

Expression NameIsIn(const std::vector<std::string>& names, const Shape& column) {
  Vector table = Vector::Constant(Value::Bool(false), kFirstEntry + column.dictionary->size());
  for (const std::string& name : names) {
    if (const auto entry = column.dictionary->Find(name)) {
      table.codes[kFirstEntry + *entry] = kTrueCode;
    }
  }
  return [table, id = column.column](ColumnBatch& batch) {
    return TakeFromTable(table, batch.Column(id).codes);
  };
}

}  // namespace

std::set<uint32_t> InputsOf(const SelectorNode& node) {
  std::set<uint32_t> inputs;
  if (node.op == Op::kInput) inputs.insert(node.index);
  for (const SelectorNode& operand : node.operands) inputs.merge(InputsOf(operand));
  return inputs;
}

Expression MatchAny(Context& context, std::span<const SelectorEntry> entries, SelectorScope scope,
                    const Shape& record) {
  // Entries that differ only in their event share one test.
  std::map<std::pair<std::string, bool>, std::vector<std::string>> names;
  for (const SelectorEntry& entry : entries) {
    auto& list = names[{entry.expression, entry.event.has_value()}];
    if (entry.event) list.push_back(*entry.event);
  }
  const Path name_path = scope == SelectorScope::kJoin ? Path{"event", "name"} : Path{"name"};
  std::vector<Expression> alternatives;
  for (const auto& [test, list] : names) {
    std::vector<Expression> parts;
    if (!list.empty()) {
      parts.push_back(NameIsIn(list, FindPart(context, record, name_path).value()));
    }
    if (parts.empty() || !test.first.empty()) {
      parts.push_back(SelectorCompiler(context, test.first, scope, record).Compile());
    }
    alternatives.push_back(Combine(Op::kAnd, std::move(parts)));
  }
  return Combine(Op::kOr, std::move(alternatives));
}

Transform KeepWhere(Expression test) {
  return [test = std::move(test)](ColumnBatch& batch) {
    batch = batch.Keep(FindCode(test(batch).codes, kTrueCode));
  };
}

}  // namespace quern
