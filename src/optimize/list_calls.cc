#include "optimize/list_calls.h"

#include <algorithm>
#include <array>

#include "optimize/library.h"

namespace quern::optimize {
namespace {

using Result = ListCall::Result;

struct Signature {
  std::string_view methods;
  std::string_view underscore;
  size_t arguments;  // After the list. The first is the visitor, if `item_count` is not 0.
  size_t item_count;
  Result result;
};

constexpr auto kSignatures = std::to_array<Signature>({
    {"forEach", "", 1, 1, Result::kOther},
    {"", "each forEach", 1, 1, Result::kSameList},
    {"map flatMap some every findIndex findLastIndex",
     "map pluck some any every all findIndex findLastIndex countBy", 1, 1, Result::kOther},
    {"filter", "filter select reject sortBy", 1, 1, Result::kNewList},
    {"find findLast", "find detect", 1, 1, Result::kItem},
    {"reduce reduceRight", "reduce", 2, 1, Result::kOther},
    {"sort", "", 1, 2, Result::kSameList},
    {"toSorted", "", 1, 2, Result::kNewList},
    {"reverse", "", 0, 0, Result::kSameList},
    {"slice toReversed", "rest initial", 0, 0, Result::kNewList},
    {"slice", "", 1, 0, Result::kNewList},
    {"slice", "", 2, 0, Result::kNewList},
    {"at", "", 1, 0, Result::kItem},
    {"", "first last", 0, 0, Result::kItem},
    {"", "size isEmpty", 0, 0, Result::kOther},
});

}  // namespace

std::optional<ListCall> AsListCall(const Node& call) {
  if (!call.is(Kind::kCall) || call.optional) return std::nullopt;
  const Node& callee = call.Get(Role::kCallee);
  if (!callee.is(Kind::kMember) || callee.optional) return std::nullopt;
  const std::vector<Node*>& arguments = call.Arguments();
  if (std::ranges::count(arguments, Kind::kSpread, &Node::kind) != 0) return std::nullopt;
  const Node& receiver = callee.Get(Role::kObject);
  const bool underscore = receiver.text == "_" && receiver.variable->writes.empty();
  const size_t skipped = underscore ? 1 : 0;
  const std::string name = StaticName(callee.Get(Role::kKey)).value_or("");
  for (const Signature& signature : kSignatures) {
    if (arguments.size() != skipped + signature.arguments ||
        !IsAmong(name, underscore ? signature.underscore : signature.methods)) {
      continue;
    }
    const Node* visitor = signature.item_count == 0 ? nullptr : arguments[skipped];
    const bool is_name = visitor != nullptr && visitor->is(Kind::kString);
    if (is_name ? !underscore || IsAmong(name, "each forEach reduce") : name == "pluck") return {};
    return ListCall{.list = underscore ? arguments[0] : &receiver,
                    .visitor = visitor,
                    .first_item = name.starts_with("reduce") ? 1U : 0U,
                    .item_count = signature.item_count,
                    .result = signature.result,
                    .only_visits = IsAmong(name, "each forEach")};
  }
  return std::nullopt;
}

bool IsSelfContained(const Node& function) {
  if (function.suspends || function.is(Kind::kMethod)) return false;
  const Node* name = function.is(Kind::kFunction) ? function.Find(Role::kName) : nullptr;
  if (name != nullptr && (!name->variable->reads.empty() || name->variable->writes.size() > 1)) {
    return false;
  }
  return std::ranges::count(function.Parameters(), Kind::kSpread, &Node::kind) == 0 &&
         !AnyNode(function, [](const Node& node) {
           return node.is(Kind::kThis) || node.is(Kind::kMeta) ||
                  (node.is(Kind::kIdentifier) && node.text == "arguments");
         });
}

}  // namespace quern::optimize
