#include "plan/usage.h"

#include <algorithm>
#include <numeric>
#include <utility>

namespace quern {

Usage Usage::At(std::span<const std::string> path, Usage leaf) {
  if (path.empty()) return leaf;
  Usage usage;
  usage.members.emplace(path.front(), At(path.subspan(1), std::move(leaf)));
  return usage;
}

void Usage::Add(const Usage& other) {
  if (whole || other.whole) {
    *this = Whole();
    return;
  }
  computed_members = computed_members || other.computed_members;
  whole_from = std::min(whole_from, other.whole_from);
  grain = grain != 0 && other.grain != 0 ? std::gcd(grain, other.grain) : 0;
  for (const auto& [name, member] : other.members) {
    const auto [place, added] = members.emplace(name, member);
    if (!added) place->second.Add(member);
  }
}

std::string Usage::ToString() const {
  if (whole) return "*";
  std::string text;
  const auto add = [&text](const std::string& part) { text += (text.empty() ? "" : ", ") + part; };
  for (const auto& [name, member] : members) {
    const std::string inner = member.ToString();
    add(name + (member.grain != 0 ? "/" + std::to_string(member.grain) : "") +
        (inner == "{}" ? "" : ": " + inner));
  }
  if (whole_from != kNone) add(std::to_string(whole_from) + "...");
  if (computed_members) add("[?]");
  return "{" + text + "}";
}

}  // namespace quern
