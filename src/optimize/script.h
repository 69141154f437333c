// A parsed script with its names resolved, and what can be said of it as a whole.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <unordered_map>
#include <unordered_set>

#include "optimize/scopes.h"
#include "optimize/syntax.h"
#include "plan/plan.h"

namespace quern::optimize {

// Starts every name that rewritten code introduces.
inline constexpr std::string_view kReservedPrefix = "$quern";

class Script {
 public:
  explicit Script(std::unique_ptr<SyntaxTree> tree);

  const Node& program() const { return tree_->program(); }
  const Scopes& scopes() const { return scopes_; }
  size_t node_count() const { return tree_->nodes().size(); }
  size_t function_count() const { return functions_.size(); }

  // The callback's text, or null if it is not in the script.
  const Node* FunctionOf(const Callback& callback) const;

  // Why nothing can be proved about this script, or empty.
  const std::string& obstacle() const { return obstacle_; }
  // The strings, keys and member names. Code that holds the global object is taken to reach only
  // the variables that are named among these.
  const std::unordered_set<std::string>& spelled() const { return spelled_; }
  // The names that it assigns on the prototypes of built-in types.
  const std::unordered_set<std::string>& added_methods() const { return added_methods_; }
  // Whether it may read RegExp.$1 and the like, which every match changes.
  bool reads_last_match() const { return reads_last_match_; }
  bool has_big_integers() const { return has_big_integers_; }
  bool uses_reserved_names() const { return uses_reserved_names_; }

 private:
  void Survey(const Node& node);
  void SurveyIdentifier(const Node& identifier);
  void SurveyPrototype(const Node& prototype);

  std::unique_ptr<SyntaxTree> tree_;
  Scopes scopes_;
  std::unordered_map<uint32_t, const Node*> functions_;  // By Callback::position.
  std::string obstacle_;
  std::unordered_set<std::string> spelled_;
  std::unordered_set<std::string> added_methods_;
  bool reads_last_match_ = false;
  bool has_big_integers_ = false;
  bool uses_reserved_names_ = false;
};

// Whether a reducer can see its first argument.
bool ReadsPrevious(const Node& function);

}  // namespace quern::optimize
