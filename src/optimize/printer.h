// Writes out a script's text with changes.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "optimize/syntax.h"

namespace quern::optimize {

class Printer;

class Edits {
 public:
  // Prints an expression that binds as tightly as a call, and starts with a name.
  using Replacement = std::function<std::string(Printer&)>;

  bool empty() const { return touched_.empty(); }
  bool replaces() const { return !replacements_.empty(); }
  bool IsReplaced(const Node& node) const { return replacements_.contains(&node); }

  void Replace(const Node& expression, Replacement replacement);
  // Puts `statement` at the top of a block or of the program.
  void Prepend(const Node& block, std::string_view statement);
  // Calls $quern.attach on each closure of `function`, for which CanAttach must hold.
  void Attach(const Node& function, size_t slot, const std::string& derived);
  static bool CanAttach(const Node& function);

  // A name that nothing else has.
  std::string NewName();

 private:
  friend class Printer;

  void Touch(const Node& node);

  std::unordered_map<const Node*, Replacement> replacements_;
  std::unordered_map<const Node*, std::string> prologues_;
  std::unordered_map<const Node*, std::vector<std::string>> attachments_;
  std::unordered_set<const Node*> touched_;  // Those with an edit in them.
  int names_ = 0;
};

class Printer {
 public:
  explicit Printer(const Edits& edits) : edits_(edits) {}
  virtual ~Printer() = default;

  // The node without any parentheses around it.
  virtual std::string Print(const Node& node);
  // object[key], where `key` is a node or a name.
  virtual std::string PrintMember(const Node& object, const Node& key);
  virtual std::string PrintMember(const Node& object, const std::string& name);

 protected:
  // Its edits, or else its own text around what Print gives for its children.
  std::string PrintParts(const Node& node, std::string_view prologue = "");

 private:
  const Edits& edits_;
};

// As a JavaScript literal.
std::string Quote(std::string_view text);

}  // namespace quern::optimize
