#include "ingest/links.h"

#include <absl/strings/match.h>

#include <algorithm>
#include <array>

namespace quern {
namespace {

using Kind = IdClaim::Kind;

// Mixpanel's limit under its original ID merge.
constexpr uint32_t kMostClusterIds = 500;

std::optional<Link> Decide(const IdClaim& claim, const Identities& identities) {
  if (claim.kind == Kind::kMapping) {
    if (identities.Mapping(claim.from) == claim.to) return {};
    return Link{claim.from, claim.to, Link::kMapping};
  }
  const uint32_t from = identities.Head(claim.from);
  const uint32_t to = identities.Head(claim.to);
  const uint32_t size = identities.ClusterSize(from) + identities.ClusterSize(to);
  if (from == to) return {};
  if (claim.kind == Kind::kIdentifiedLink) return Link{from, to, Link::kIdentified};
  if (claim.kind == Kind::kMergedLink) return Link{from, to, Link::kMerged};
  if (claim.kind != Kind::kDevice && size > kMostClusterIds) return {};
  const bool from_known = identities.IsIdentified(from);
  const bool to_known = identities.IsIdentified(to);
  if (claim.kind == Kind::kMerge) {
    return to_known && !from_known ? Link{from, to, Link::kMerged} : Link{to, from, Link::kMerged};
  }
  if (!from_known) return Link{from, to, Link::kIdentified};
  // A known user may gain an alias, but only $merge joins two known users.
  if (claim.kind == Kind::kAlias && !to_known) return Link{to, from, Link::kIdentified};
  return {};
}

}  // namespace

bool IsPlaceholderId(std::string_view id) {
  constexpr std::array<std::string_view, 19> kPlaceholders = {
      "00000000-0000-0000-0000-000000000000",
      "anon",
      "anonymous",
      "nil",
      "none",
      "null",
      "n/a",
      "na",
      "undefined",
      "unknown",
      "<nil>",
      "0",
      "-1",
      "true",
      "false",
      "[]",
      "{}",
      "nan",
      ""};
  return std::ranges::any_of(kPlaceholders, [&](std::string_view placeholder) {
    return id.size() == placeholder.size() && absl::EqualsIgnoreCase(id, placeholder);
  });
}

void Linker::Add(const IdClaim& claim) {
  // Under simplified merging, every event of a signed-in user repeats one claim.
  if (claim.from >= latest_.size()) latest_.resize(claim.from + 1);
  IdClaim* last = latest_[claim.from] == 0 ? nullptr : &claims_[latest_[claim.from] - 1];
  if (last != nullptr && last->kind == claim.kind && last->to == claim.to) {
    last->time = std::min(last->time, claim.time);
  } else {
    claims_.push_back(claim);
    latest_[claim.from] = claims_.size();
  }
}

uint64_t Linker::Apply(Transaction& transaction) && {
  std::ranges::stable_sort(claims_, {}, &IdClaim::time);
  uint64_t joined = 0;
  for (const IdClaim& claim : claims_) {
    const std::optional<Link> link = Decide(claim, transaction.identities());
    if (!link) continue;
    transaction.AddLink(*link);
    joined += link->from != link->to ? 1 : 0;
  }
  return joined;
}

}  // namespace quern
