#include "store/identities.h"

#include <algorithm>

#include "base/text.h"
#include "store/batch.h"

namespace quern {
namespace {

// Every id in the order of its text, given the first ones in that order.
Buffer<uint32_t> SortIds(const StringReader& texts, Indexes sorted) {
  const auto less = [&](uint32_t a, uint32_t b) {
    return CompareUtf16(texts[a - 1], texts[b - 1]) < 0;
  };
  Buffer<uint32_t> added;
  for (uint32_t id = sorted.size() + 1; id <= texts.size(); ++id) added.push_back(id);
  // The new ids of each commit are in order already.
  if (!std::ranges::is_sorted(added, less)) std::ranges::stable_sort(added, less);

  Buffer<uint32_t> all;
  all.reserve(texts.size());
  auto rest = sorted.begin();
  for (const uint32_t id : added) {
    ptrdiff_t step = 1 + sorted.size() / added.size();
    while (step < sorted.end() - rest && less(rest[step], id)) step *= 2;
    const auto after = std::lower_bound(rest, rest + std::min(step, sorted.end() - rest), id, less);
    all.insert(all.end(), std::exchange(rest, after), after);
    all.push_back(id);
  }
  all.insert(all.end(), rest, sorted.end());
  return all;
}

}  // namespace

Identities::Identities(BlobFiles& files, const Manifest& manifest) {
  if (!manifest.links.empty()) nodes_.resize(manifest.ids().size() + 1);
  for (const Blob& blob : manifest.links) {
    for (const Link& link : files.Open(blob).Array<Link>()) Add(link);
  }
}

void Identities::Add(const Link& link) {
  nodes_.resize(std::max<size_t>({nodes_.size(), link.from + 1, link.to + 1}));
  if (link.source != Link::kMapping) {
    Node& head = nodes_[Head(link.to)];
    head.size += nodes_[link.from].size;
    head.identified |= link.source == Link::kIdentified;
    nodes_[link.from].parent = link.to;
    return;
  }
  // The target is canonical, unless the table maps it on to a third id.
  nodes_[link.from].mapping = link.from;
  if (Mapping(link.to) == kNoId || Canonical(link.to, false) == link.from) {
    nodes_[link.to].mapping = link.to;
  }
  nodes_[link.from].mapping = link.to;
}

uint32_t Identities::Canonical(uint32_t id, bool merge_ids) const {
  while (true) {
    const Node node = Get(id);
    const uint32_t next = node.mapping != kNoId || !merge_ids ? node.mapping : node.parent;
    if (next == kNoId || next == id) return id;
    id = next;
  }
}

uint32_t Identities::Head(uint32_t id) const {
  while (Get(id).parent != kNoId) id = Get(id).parent;
  return id;
}

void IdFinder::Open(BlobFiles& files, const Manifest& manifest) {
  const uint32_t count = texts_.emplace(files, manifest.ids()).size();
  sorted_ = files.Open(manifest.ranking.sorted_ids).Array<uint32_t>();
  at_ = 0;
  for (last_id_ = std::max<uint32_t>(last_id_, sorted_.size()); last_id_ < count;)
    Remember(++last_id_);
}

uint32_t IdFinder::Remember(uint32_t id) {
  known_.Add(Text(id));
  return known_ids_.emplace_back(id);
}

uint32_t IdFinder::Find(std::string_view text) {
  if (const uint32_t entry = known_.Find(text); entry != Interner::kAbsent)
    return known_ids_[entry];
  const auto before = [&](uint32_t id) { return CompareUtf16(Text(id), text) < 0; };
  if (at_ > 0 && !before(sorted_[at_ - 1])) at_ = 0;
  size_t step = 4;
  for (; at_ + step <= sorted_.size() && before(sorted_[at_ + step - 1]); step *= 2) at_ += step;
  const Indexes near = sorted_.subspan(at_, std::min(step - 1, sorted_.size() - at_));
  at_ += std::ranges::partition_point(near, before) - near.begin();
  return at_ < sorted_.size() && Text(sorted_[at_]) == text ? Remember(sorted_[at_]) : kNoId;
}

bool Ranking::UpToDate(const Manifest& manifest) {
  return manifest.ranking.identity_version == manifest.identity_version() &&
         manifest.ranking.codes.size == (manifest.ids().size() + 1) * sizeof(uint32_t);
}

Ranking::Ranking(BlobFiles& files, const Manifest& manifest)
    : files_(&files), stored_(manifest.ranking), derived_(!UpToDate(manifest)) {
  if (!derived_) return;
  stored_.identity_version = manifest.identity_version();
  sorted_ids_ = SortIds(StringReader(files, manifest.ids()),
                        files.Open(stored_.sorted_ids).Array<uint32_t>());
  const Identities identities(files, manifest);
  codes_.assign(sorted_ids_.size() + 1, kUndefinedCode);
  canonical_ids_.reserve(sorted_ids_.size());
  std::vector<Link> merged;
  for (const uint32_t id : sorted_ids_) {
    const uint32_t canonical = identities.Canonical(id, manifest.merge_ids);
    if (canonical == id) {
      codes_[id] = kFirstEntry + canonical_ids_.size();
      canonical_ids_.push_back(id);
    } else {
      merged.push_back({id, canonical});
    }
  }
  for (const Link& link : merged) codes_[link.from] = codes_[link.to];
}

StoredRanking Ranking::Write(BlobWriter& out) const {
  const Blob sorted = out.Add(BytesOf(sorted_ids_));
  return {stored_.identity_version, sorted,
          canonical_ids_.size() == sorted_ids_.size() ? sorted : out.Add(BytesOf(canonical_ids_)),
          out.Add(BytesOf(codes_))};
}

}  // namespace quern
