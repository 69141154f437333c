#include "exec/expressions/column_tests.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <cmath>
#include <map>

#include "exec/expressions/predicates.h"
#include "plan/casts.h"
#include "plan/selector.h"

namespace quern {
namespace {

using Kind = Value::Kind;
using Test = Condition::Kind;
using Op = SelectorNode::Op;

constexpr size_t kMostLists = 8;
// A selector is tried on each entry of a dictionary up to this size.
constexpr uint32_t kMostEntriesTried = 2048;
constexpr double kInfinity = std::numeric_limits<double>::infinity();

// Fills in a ColumnTest, one class of values at a time. An unset verdict lets them pass.
class TestBuilder {
 public:
  TestBuilder(const Snapshot& snapshot, Table table, uint32_t column)
      : dictionary_(column == kTimeColumn ? nullptr : snapshot.dictionary(table, column)),
        test_{column, std::vector<uint8_t>(kFirstEntry + (dictionary_ ? dictionary_->size() : 0))} {
    if (column >= kFirstProperty) info_ = snapshot.properties(table)[column - kFirstProperty];
    if (column == kTimeColumn) info_.numbers = 1;
  }

  const ColumnInfo& info() const { return info_; }
  const Dictionary* dictionary() const { return dictionary_; }

  template <typename Judge>
  void SetFixed(Judge judge) {
    for (uint32_t code = 0; code < kNumberCode; ++code) {
      test_.codes[code] =
          Passes(judge(Vector().Decode(code)), code < kFalseCode || info_.booleans > 0);
    }
  }
  void SetEntries(std::optional<bool> verdict) {
    std::fill(test_.codes.begin() + kFirstEntry, test_.codes.end(),
              Passes(verdict, dictionary_ != nullptr));
  }
  void SetEntry(uint32_t entry, bool passes) { test_.codes[kFirstEntry + entry] = passes ? 1 : 0; }
  void SetNumbers(std::optional<bool> verdict) {
    test_.codes[kNumberCode] = Passes(verdict, info_.numbers > 0);
  }
  void SetNumbers(const NumberRange& range) {
    SetNumbers(true);
    test_.numbers = range;
  }
  void SetOthers(std::optional<bool> loose_strings, std::optional<bool> objects) {
    test_.codes[kDateCode] = Passes(objects, info_.dates > 0);
    const bool loose = Passes(loose_strings, info_.loose_strings > 0) != 0;
    const bool nested = Passes(objects, info_.nested > 0) != 0;
    test_.texts = loose || nested;
    exact_ = exact_ && (loose == nested || info_.loose_strings == 0 || info_.nested == 0);
  }

  BoundTests Finish(uint32_t base) && {
    test_.column += base;
    return {{{std::move(test_)}}, exact_};
  }

 private:
  uint8_t Passes(std::optional<bool> verdict, bool occurs) {
    exact_ = exact_ && (verdict || !occurs);
    return occurs && verdict.value_or(true) ? 1 : 0;
  }

  const Dictionary* dictionary_;
  ColumnTest test_;
  ColumnInfo info_;
  bool exact_ = true;
};

// The numbers x for which `x TEST bound` holds.
NumberRange RangeOf(Test test, double bound, bool negated) {
  NumberRange range = {bound, bound, negated, negated};
  if (test == Test::kLess || test == Test::kLessOrEqual) range.least = -kInfinity;
  if (test == Test::kGreater || test == Test::kGreaterOrEqual) range.most = kInfinity;
  if (test == Test::kLess) range.most = std::nextafter(bound, -kInfinity);
  if (test == Test::kGreater) range.least = std::nextafter(bound, kInfinity);
  return range;
}

// JavaScript's Number(value), for a primitive that is no numeral.
std::optional<double> NumberOf(const Value& value) {
  if (value.is(Kind::kNumber)) return value.number();
  if (value.is(Kind::kBool) || value.is(Kind::kNull)) return value == Value::Bool(true) ? 1 : 0;
  const bool word = value.is(Kind::kString) && value.text()[0] != 'I' &&
                    std::isalpha(static_cast<uint8_t>(value.text()[0])) != 0;
  return word || value.is(Kind::kUndefined) ? std::optional(std::nan("")) : std::nullopt;
}

std::string_view TypeOf(const Value& value) {
  if (value.is(Kind::kUndefined)) return "undefined";
  if (value.is(Kind::kBool)) return "boolean";
  if (value.is(Kind::kNumber)) return "number";
  return value.is(Kind::kString) ? "string" : "object";
}

std::optional<bool> Compare(Test test, const Value& value, const Value& constant) {
  if (test == Test::kTruthy) {
    return !value.nullish() && value != Value::Bool(false) && value != Value::String("") &&
           !(value.is(Kind::kNumber) && (value.number() == 0 || std::isnan(value.number())));
  }
  if (test == Test::kTypeOf) return TypeOf(value) == constant.text();
  if (test == Test::kEqual && (value.nullish() || constant.nullish())) {
    return value.nullish() && constant.nullish();
  }
  const bool alike = value.kind() == constant.kind();
  if (test == Test::kStrictEqual && !alike) return false;
  if (test <= Test::kEqual && alike && !value.is(Kind::kNumber)) return value == constant;
  const std::optional<double> number = NumberOf(value);
  const std::optional<double> bound = NumberOf(constant);
  if (!number || !bound) return std::nullopt;
  return RangeOf(test, *bound, false).Has(*number);
}

void SetNumbers(const Condition& condition, TestBuilder& builder) {
  const Value& constant = condition.constant;
  const std::optional<double> bound = NumberOf(constant);
  if (condition.kind == Test::kTruthy) {
    builder.SetNumbers(NumberRange{0, 0, !condition.negated, condition.negated});
  } else if (condition.kind != Test::kTypeOf &&
             (constant.is(Kind::kNumber) ||
              (condition.kind == Test::kEqual && constant.is(Kind::kBool)))) {
    builder.SetNumbers(RangeOf(condition.kind, bound.value_or(0), condition.negated));
  } else {
    builder.SetNumbers(HoldsFor(condition, Value::Number(0)));
  }
}

// Returns the verdict on loose strings.
std::optional<bool> SetStrings(const Condition& condition, TestBuilder& builder) {
  const bool truthy = condition.kind == Test::kTruthy;
  const Value special = truthy ? Value::String("") : condition.constant;
  if (condition.kind == Test::kTypeOf || !special.is(Kind::kString)) {
    // A numeral stands for all the strings that must be converted.
    const std::optional<bool> verdict = HoldsFor(condition, Value::String("1"));
    builder.SetEntries(verdict);
    return verdict;
  }
  const bool others = truthy != condition.negated;
  builder.SetEntries(others);
  const auto entry =
      builder.dictionary() != nullptr ? builder.dictionary()->Find(special.text()) : std::nullopt;
  if (!entry) return std::nullopt;
  builder.SetEntry(*entry, !others);
  return others;  // No string is both an entry and loose.
}

class SelectorBinder {
 public:
  SelectorBinder(const Snapshot& snapshot, const std::string& text)
      : snapshot_(snapshot), selector_(ParseSelector(text, SelectorScope::kEvent)) {}

  BoundTests Bind() const { return Bind(selector_.root); }

 private:
  BoundTests Bind(const SelectorNode& node) const {
    if (node.op == Op::kAnd || node.op == Op::kOr) {
      BoundTests bound = BoundTests::Always(node.op == Op::kAnd);
      for (const SelectorNode& operand : node.operands) {
        node.op == Op::kAnd ? bound.And(Bind(operand)) : bound.Or(Bind(operand));
      }
      return bound;
    }
    const std::set<uint32_t> used = InputsOf(node);
    if (used.empty()) return BoundTests::Always(Judge(node, {}));
    const SelectorInput& input = selector_.inputs[*used.begin()];
    if (used.size() > 1 || input.field != SelectorInput::Field::kProperty) {
      return BoundTests::Unknown();
    }
    const auto property = snapshot_.FindProperty(Table::kEvents, input.property);
    return property ? BindColumn(node, kFirstProperty + *property)
                    : BoundTests::Always(Judge(node, {}));
  }

  bool Judge(const SelectorNode& node, const Value& value) const {
    return CastToBoolean(EvaluateSelector(node, std::vector(selector_.inputs.size(), value)));
  }

  BoundTests BindColumn(const SelectorNode& node, uint32_t column) const {
    TestBuilder builder(snapshot_, Table::kEvents, column);
    const bool direct = !node.operands.empty() && node.operands[0].op == Op::kInput;
    const auto rest = direct && node.op == Op::kDefined ? std::optional(true) : std::nullopt;
    builder.SetFixed([&](const Value& value) { return Judge(node, value); });
    builder.SetOthers(rest, rest);
    const Dictionary* dictionary = builder.dictionary();
    if (rest || dictionary == nullptr || dictionary->size() > kMostEntriesTried) {
      builder.SetEntries(rest);
    } else {
      for (uint32_t entry = 0; entry < dictionary->size(); ++entry) {
        builder.SetEntry(entry, Judge(node, Value::String(dictionary->Text(entry))));
      }
    }
    if (direct && node.op >= Op::kEqual && node.op <= Op::kGreaterOrEqual &&
        node.operands[1].constant.is(Kind::kNumber) &&
        std::isfinite(node.operands[1].constant.number())) {
      constexpr std::array kTests = {Test::kEqual,       Test::kEqual,   Test::kLess,
                                     Test::kLessOrEqual, Test::kGreater, Test::kGreaterOrEqual};
      builder.SetNumbers(
          RangeOf(kTests.at(static_cast<size_t>(node.op) - static_cast<size_t>(Op::kEqual)),
                  node.operands[1].constant.number(), node.op == Op::kNotEqual));
    } else {
      builder.SetNumbers(rest);
    }
    return std::move(builder).Finish(0);
  }

  const Snapshot& snapshot_;
  Selector selector_;
};

// Adds a test to a list, within one of the same column if it can.
void AddTest(const ColumnTest& added, std::vector<ColumnTest>& list) {
  for (ColumnTest& test : list) {
    if (test.column != added.column || (test.codes[kNumberCode] & added.codes[kNumberCode]) != 0) {
      continue;
    }
    if (added.codes[kNumberCode] != 0) test.numbers = added.numbers;
    std::ranges::transform(test.codes, added.codes, test.codes.begin(), std::bit_or());
    test.texts = test.texts || added.texts;
    return;
  }
  list.push_back(added);
}

}  // namespace

void BoundTests::And(const BoundTests& other) {
  tests.insert(tests.end(), other.tests.begin(), other.tests.end());
  exact = exact && other.exact;
}

void BoundTests::Or(const BoundTests& other) {
  exact = exact && other.exact;
  if (tests.size() * other.tests.size() > kMostLists) {
    *this = Unknown();
    return;
  }
  RowTests product;
  for (const std::vector<ColumnTest>& first : tests) {
    for (const std::vector<ColumnTest>& second : other.tests) {
      std::vector<ColumnTest>& list = product.emplace_back(first);
      for (const ColumnTest& test : second) AddTest(test, list);
    }
  }
  tests = std::move(product);
}

std::optional<bool> HoldsFor(const Condition& condition, const Value& value) {
  const std::optional<bool> holds = Compare(condition.kind, value, condition.constant);
  return holds ? std::optional(*holds != condition.negated) : std::nullopt;
}

std::optional<BoundTests> BindCondition(const Snapshot& snapshot, Table table, uint32_t base,
                                        std::span<const std::string> path,
                                        const Condition& condition) {
  uint32_t column = kTimeColumn;
  if (path.size() == 2) {
    const std::optional<uint32_t> property = snapshot.FindProperty(table, path[1]);
    const std::optional<bool> absent = HoldsFor(condition, {});
    if (!property) return absent ? BoundTests::Always(*absent) : BoundTests::Unknown();
    column = kFirstProperty + *property;
  } else if (path[0] == "name" && table == Table::kEvents) {
    column = kNameColumn;
  } else if (path[0] != "time") {
    return std::nullopt;
  }
  TestBuilder builder(snapshot, table, column);
  const std::optional<bool> objects = HoldsFor(condition, Value::MakeArray({}));
  // To convert an object calls its methods, which its data can hide.
  if (!objects && builder.info().nested > 0) return std::nullopt;
  builder.SetFixed([&](const Value& value) { return HoldsFor(condition, value); });
  SetNumbers(condition, builder);
  builder.SetOthers(SetStrings(condition, builder), objects);
  return std::move(builder).Finish(base);
}

BoundTests BindEventSelectors(const Snapshot& snapshot, std::span<const SelectorEntry> entries) {
  // Entries that differ only in their event share one test.
  std::map<std::string, BoundTests> names;
  for (const SelectorEntry& entry : entries) {
    const Condition is = {Test::kStrictEqual, {"name"}, Value::String(entry.event.value_or(""))};
    names.try_emplace(entry.expression, BoundTests::Always(false))
        .first->second.Or(entry.event
                              ? BindCondition(snapshot, Table::kEvents, 0, is.path, is).value()
                              : BoundTests());
  }
  BoundTests any = BoundTests::Always(entries.empty());
  for (auto& [expression, bound] : names) {
    bound.And(SelectorBinder(snapshot, expression).Bind());
    any.Or(bound);
  }
  return any;
}

Expression Truthiness(const Shape& column) {
  return [id = column.column](ColumnBatch& batch) {
    const Vector& values = batch.Column(id);
    Vector truths{Buffer<uint32_t>(values.size())};
    for (size_t row = 0; row < values.size(); ++row) {
      const uint32_t code = values.code(row);
      const bool holds = code < kNumberCode ? code == kTrueCode
                                            : Compare(Test::kTruthy, values.At(row), {}) == true;
      truths.codes[row] = holds ? kTrueCode : kFalseCode;
    }
    return truths;
  };
}

Transform KeepPassing(RowTests tests) {
  return KeepWhere([tests = std::move(tests)](ColumnBatch& batch) {
    Vector kept{Buffer<uint32_t>(batch.size(), kTrueCode)};
    for (const std::vector<ColumnTest>& list : tests) {
      Buffer<uint32_t> any(batch.size(), kFalseCode);
      for (const ColumnTest& test : list) {
        const Vector& values = batch.Column(test.column);
        for (size_t row = 0; row < any.size(); ++row) {
          const uint32_t code = values.code(row);
          const bool passes = code < test.codes.size() ? test.codes[code] != 0 : test.texts;
          any[row] |= passes && (code != kNumberCode || test.numbers.Has(values.numbers[row]));
        }
      }
      // The two codes differ in their last bit only.
      std::ranges::transform(kept.codes, any, kept.codes.begin(), std::bit_and());
    }
    return kept;
  });
}

}  // namespace quern
