// Which of a reducer's expressions can hold the numbers of rows in place of records.
//
// A handle is a row's number plus one, so that it is truthy as a record is. Where a handle meets
// code that does not expect one, the twin builds the record.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "optimize/list_calls.h"
#include "optimize/plan_flow.h"

namespace quern::optimize {

using Path = std::vector<std::string>;

struct Shape {
  enum class Form : uint8_t {
    kUnseen,  // No value reaches it, so far.
    kNullish,
    kHandle,  // Or null or undefined. It stands for what is at `path` in its row.
    kList,    // An array of the handles of whole rows.
    kOther,
  };
  Form form = Form::kUnseen;
  Path path;

  bool is(Form other) const { return form == other; }
  bool HasHandles() const { return is(Form::kHandle) || is(Form::kList); }
  bool operator==(const Shape&) const = default;
};

// A member expression that the twin reads from a column.
struct ColumnRead {
  const Node* handle = nullptr;
  Path path;                  // Of the column or, with a `key`, of the properties.
  const Node* key = nullptr;  // A computed name.
  bool optional = false;      // Whether a nullish handle gives undefined.
};

// What a reducer's items are.
enum class Items : uint8_t { kRecords, kJoinRows, kMappedFields };

class Shapes {
 public:
  Shapes(Interpreter& interpreter, const Slot& slot, const Usage& input, Items kind);

  const Script& script() const { return interpreter_.script(); }
  // The place that keeps the items from being handles, or null.
  const Node* obstacle() const { return obstacle_; }
  // The globals that the twin declares for itself.
  const std::vector<const Variable*>& scratch() const { return scratch_; }

  // Whether only the twin can reach a variable.
  bool IsLocal(const Variable& variable) const;
  Shape Of(const Node& expression) const;
  // Whether what uses `expression` takes it as handles.
  bool KeepsHandles(const Node& expression) const;
  // What a function gets for a parameter.
  Shape Supplied(const Node& function, size_t parameter) const;
  // The function outside the reducer whose copy `identifier` must call, or null.
  const Node* CopyCalledBy(const Node& identifier) const;

  std::optional<ColumnRead> AsColumnRead(const Node& member) const;
  std::optional<ColumnRead> ColumnUnder(const Node& object, const Node& key) const;
  // A call whose list holds handles, and whose visitor takes them.
  std::optional<ListCall> AsHandleCall(const Node& call) const;
  // Whether a for…in loop's variable can count, since it is only used as a key.
  bool Counts(const Node& loop) const;
  // Whether a pattern takes only members that have columns or handles.
  bool Splits(const Node& pattern, const Path& path) const;

  // `path` and `name`, if that is a column, or if it has a handle.
  std::optional<Path> ColumnAt(Path path, const std::string& name) const;
  std::optional<Path> StepAt(Path path, const std::string& name) const;
  const Usage* UsageAt(const Path& path) const;
  // What the analysis found that `expression` may be within this reducer.
  Values ValuesOf(const Node& expression) const;
  // The text that `expression` always gives, if it has no effect.
  std::optional<std::string> ConstantText(const Node& expression) const;

 private:
  // shapes.cc
  Shape OfMember(const Node& member) const;
  Shape OfChoice(const Node& choice) const;
  bool MemberKeepsHandles(const Node& member, const Shape& object) const;
  bool ArgumentKeepsHandles(const Node& argument) const;
  bool OperandKeepsHandles(const Node& operand) const;
  bool TakesHandles(const ListCall& call) const;
  bool IsIndex(const Node& key) const;
  // shape_inference.cc
  void FindScratch();
  void Infer(const Node& node);
  void InferCall(const Node& call);
  void Demote(const Node& list);
  void Raise(Shape& shape, const Shape& added);
  Shape Stored(const Node& target) const;
  void Store(const Node& name);
  bool IsInside(const Node& node) const;
  bool SeesCallsOf(const Node& function) const;
  bool IsCopied(const Node& function) const;
  bool CanCopy(const Node& function) const;
  const Node* FunctionAt(const Node& expression) const;

  Interpreter& interpreter_;
  const Slot& slot_;
  const Node& reducer_;
  const Usage& input_;
  Items items_;
  std::vector<const Node*> functions_;  // The reducer, and those outside it that are copied.
  std::vector<const Variable*> scratch_;
  std::unordered_map<const Variable*, Shape> variables_;
  std::map<std::pair<const Node*, size_t>, Shape> supplied_;
  mutable std::unordered_map<const Node*, Values> values_;
  mutable std::unordered_map<const Node*, const Node*> functions_at_;
  const Node* obstacle_ = nullptr;
  bool changed_ = false;
};

// The shape of something that may be either.
Shape Join(const Shape& a, const Shape& b);

}  // namespace quern::optimize
