// Writes a reducer as a function of row numbers.
#pragma once

#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "optimize/printer.h"
#include "optimize/shapes.h"
#include "optimize/twin_columns.h"

namespace quern::optimize {

class TwinPrinter : public Printer {
 public:
  TwinPrinter(Edits& edits, const Shapes& shapes, const Node& reducer);

  // The factory that $quern.attach takes.
  std::string PrintFactory();

  std::string Print(const Node& node) override;
  std::string PrintMember(const Node& object, const Node& key) override;
  std::string PrintMember(const Node& object, const std::string& name) override;

 private:
  // twin_expressions.cc
  // As Print, but handles stay handles whatever uses them.
  std::string PrintRaw(const Node& node);
  std::optional<std::string> Translate(const Node& node);
  std::optional<std::string> TranslateMember(const Node& member);
  std::optional<std::string> TranslateComparison(const Node& comparison);
  std::optional<std::string> TranslateName(const Node& name);
  std::optional<std::string> TranslateStringTest(const Node& comparison);
  std::optional<std::string> TranslateFlag(const Node& assignment);
  // Whether a handle is never nullish.
  bool IsSure(const Node& handle) const;
  std::string PrintRead(const ColumnRead& read);
  std::string PrintRow(const Node& handle);
  // What to store in `target` for the handle that the expression `handle` gives.
  std::string Deliver(const Node& target, const std::string& handle, const Path& path);
  std::string CopyOf(const Node& function);

  // twin_statements.cc
  std::optional<std::string> TranslateStatement(const Node& statement);
  // A loop, with the fields that it can hold in variables.
  std::optional<std::string> HoldFields(const Node& loop);
  std::optional<std::string> TranslateLoopOver(const Node& loop);
  std::optional<std::string> TranslateDeclarator(const Node& declarator);
  // Whether a parameter gets a handle that it cannot hold.
  bool Rebinds(const Node& function, size_t parameter) const;
  bool RebindsParameters(const Node& function) const;
  std::string PrintFunction(const Node& function, std::string_view name);
  std::string PrintBody(const Node& function, const std::string& prologue);
  std::string InlineVisitor(const ListCall& call);
  // A loop over `list` that ends with `body`, which can use kHandle and kIndex.
  std::string PrintLoop(const Node& list, const std::string& body);
  std::optional<ListCall> AsInlinedCall(const Node& call) const;
  bool NeedsArray(const Node& read) const;

  // Whether `node` is the reducer's items, and no array is made of them.
  bool IsRange(const Node& node) const { return range_ != nullptr && node.variable == range_; }

  static constexpr std::string_view kRange = "$quern_first, $quern_end";
  static constexpr std::string_view kCount = "$quern_count";
  static constexpr std::string_view kHandle = "$quern_handle";
  static constexpr std::string_view kIndex = "$quern_index";

  Edits& edits_;
  const Shapes& shapes_;
  const Node& reducer_;
  TwinColumns columns_;
  const Variable* range_ = nullptr;
  std::vector<std::pair<const Node*, std::string>> copies_;
  std::unordered_map<const Node*, std::string> loop_labels_;  // Of the inlined functions.
  bool in_loop_ = false;
  std::unordered_map<const Node*, std::string> held_;  // The variable for each use of a field.
};

}  // namespace quern::optimize
