// Which stored ids are one user, and the order of users.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "base/buffer.h"
#include "store/manifest.h"
#include "store/string_reader.h"

namespace quern {

// Says that `from` is the same user as `to`. Both are stored ids.
struct Link {
  enum Source : uint32_t {  // NOLINT(performance-enum-size): a stored link has no padding.
    // For these two, `from` heads its cluster, and `to` is outside it.
    kIdentified,  // An event says that `to` is a known user.
    kMerged,      // An event says no more than that they are the same.
    kMapping,     // A row of a mapping table. It overrides all other links of `from`.
  };

  uint32_t from;
  uint32_t to;
  Source source;
};

class Identities {
 public:
  Identities() = default;
  Identities(BlobFiles& files, const Manifest& manifest);

  void Add(const Link& link);

  // The id that queries see. Without `merge_ids`, only the mapping table counts.
  uint32_t Canonical(uint32_t id, bool merge_ids) const;

  // What the mapping table says of `id`, or kNoId.
  uint32_t Mapping(uint32_t id) const { return Get(id).mapping; }
  // The id at the head of the cluster that events have put `id` in.
  uint32_t Head(uint32_t id) const;
  // These two require a head.
  bool IsIdentified(uint32_t id) const { return Get(id).identified; }
  uint32_t ClusterSize(uint32_t id) const { return Get(id).size; }

 private:
  struct Node {
    uint32_t parent = 0;
    uint32_t mapping = 0;
    uint32_t size = 1;
    bool identified = false;
  };

  Node Get(uint32_t id) const { return id < nodes_.size() ? nodes_[id] : Node(); }

  std::vector<Node> nodes_;
};

// Finds stored ids by their texts, at a cost that follows the number of look-ups and not of users.
// It is least when the texts come in order, or have come before.
class IdFinder {
 public:
  // Comes before the other calls, and again for each later version of the same store.
  void Open(BlobFiles& files, const Manifest& manifest);

  // kNoId if there is none.
  uint32_t Find(std::string_view text);
  std::string_view Text(uint32_t id) const { return texts_.value()[id - 1]; }

 private:
  uint32_t Remember(uint32_t id);

  std::optional<StringReader> texts_;
  Indexes sorted_;
  size_t at_ = 0;
  // The ids that were found before, and those up to `last_id_` that are newer than the ranking.
  Interner known_;
  Buffer<uint32_t> known_ids_;
  uint32_t last_id_ = 0;
};

// Users in the UTF-16 order of their canonical ids. A user's code is kFirstEntry plus their place.
class Ranking {
 public:
  // Costs next to nothing if the manifest's own ranking is up to date.
  Ranking(BlobFiles& files, const Manifest& manifest);

  static bool UpToDate(const Manifest& manifest);

  // By stored id. kNoId has kUndefinedCode.
  Indexes codes() const { return Get(codes_, stored_.codes); }
  // By place.
  Indexes canonical_ids() const { return Get(canonical_ids_, stored_.canonical_ids); }
  uint32_t size() const {
    return derived_ ? canonical_ids_.size() : stored_.canonical_ids.size / sizeof(uint32_t);
  }

  // Requires a ranking that was not up to date.
  StoredRanking Write(BlobWriter& out) const;

 private:
  Indexes Get(const Buffer<uint32_t>& derived, const Blob& stored) const {
    return derived_ ? Indexes(derived) : files_->Open(stored).Array<uint32_t>();
  }

  BlobFiles* files_;
  StoredRanking stored_;
  bool derived_;
  Buffer<uint32_t> sorted_ids_;  // Merged ones too.
  Buffer<uint32_t> canonical_ids_;
  Buffer<uint32_t> codes_;
};

}  // namespace quern
