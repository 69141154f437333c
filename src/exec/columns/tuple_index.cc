#include "exec/columns/tuple_index.h"

#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <bit>

#include "exec/columns/column_batch.h"
#include "exec/columns/kernels.h"

namespace quern {

// A small key space indexes an array, and a large one a hash table.
class TupleIndex::PairIndex {
 public:
  // Replaces each of `firsts` by the number of its pair. The counts bound the two inputs.
  void Encode(Buffer<uint32_t>& firsts, uint32_t first_count, Indexes seconds,
              uint32_t second_count) {
    Reserve(first_count, second_count);
    if (hashed_) return EncodeByHash(firsts, seconds, std::max(first_count, second_count));
    const Buffer<uint32_t> cells = CombineBits(firsts, shift_, seconds);
    if (LookUp(grid_, cells, firsts.data())) return;
    for (const uint32_t row : FindCode(firsts, CodeMap::kUnknown)) {
      uint32_t& id = grid_[cells[row]];
      if (id == CodeMap::kUnknown) id = Add(cells[row] >> shift_, seconds[row]);
      firsts[row] = id;
    }
  }

  uint32_t size() const { return firsts_.size(); }
  uint32_t first(uint32_t id) const { return firsts_[id]; }
  uint32_t second(uint32_t id) const { return seconds_[id]; }

 private:
  static constexpr size_t kMaxCells = 1 << 21;
  static constexpr size_t kCachedPairs = 1 << 15;
  static constexpr size_t kAhead = 16;

  static uint64_t Pack(uint64_t first, uint32_t second) { return first << 32 | second; }

  uint32_t Add(uint32_t first, uint32_t second) {
    firsts_.push_back(first);
    seconds_.push_back(second);
    return size() - 1;
  }

  // The pair's number, which becomes `fresh` if it has none. Where one side has many values, most
  // are in just one pair, so the first pair of each needs no hash.
  uint32_t Find(uint32_t a, uint32_t b, uint32_t fresh) {
    uint32_t& id = first_pairs_[by_first_ ? a : b];
    if (id == CodeMap::kUnknown) return id = fresh;
    if (by_first_ ? second(id) == b : first(id) == a) return id;
    return hash_.try_emplace(Pack(a, b), fresh).first->second;
  }

  void EncodeByHash(Buffer<uint32_t>& firsts, Indexes seconds, uint32_t count) {
    first_pairs_.resize(count, CodeMap::kUnknown);
    for (size_t row = 0; row < firsts.size(); ++row) {
      if (const size_t ahead = row + kAhead; ahead < firsts.size() && hash_.size() > kCachedPairs) {
        hash_.prefetch(Pack(firsts[ahead], seconds[ahead]));
      }
      const uint32_t id = Find(firsts[row], seconds[row], size());
      firsts[row] = id == size() ? Add(firsts[row], seconds[row]) : id;
    }
  }

  void Reserve(size_t first_count, uint32_t second_count) {
    if (hashed_) return;
    const int shift = std::bit_width(second_count);
    if (first_count << shift > kMaxCells) {
      hashed_ = true;
      grid_ = {};
      by_first_ = first_count > second_count;
      first_pairs_.assign(std::max<size_t>(first_count, second_count), CodeMap::kUnknown);
      for (uint32_t id = 0; id < size(); ++id) Find(first(id), second(id), id);
    } else if (shift != shift_) {
      shift_ = shift;
      grid_.assign(first_count << shift, CodeMap::kUnknown);
      for (uint32_t id = 0; id < size(); ++id) grid_[first(id) << shift | second(id)] = id;
    } else {
      grid_.resize(first_count << shift, CodeMap::kUnknown);
    }
  }

  Buffer<uint32_t> firsts_;
  Buffer<uint32_t> seconds_;
  bool hashed_ = false;
  bool by_first_ = false;
  Buffer<uint32_t> first_pairs_;  // By the side that had more values.
  int shift_ = 0;
  Buffer<uint32_t> grid_;
  absl::flat_hash_map<uint64_t, uint32_t> hash_;
};

TupleIndex::TupleIndex(std::span<const Shape> columns, ValueIndex::Normalizer normalize)
    : pairs_(columns.size() - 1) {
  for (const Shape& column : columns) parts_.emplace_back(column.dictionary, normalize);
}

TupleIndex::~TupleIndex() = default;

Buffer<uint32_t> TupleIndex::Encode(std::span<const Vector* const> vectors) {
  Buffer<uint32_t> ids = parts_[0].Encode(*vectors[0]);
  uint32_t count = parts_[0].size();
  for (size_t i = 0; i < pairs_.size(); ++i) {
    const Buffer<uint32_t> next = parts_[i + 1].Encode(*vectors[i + 1]);
    pairs_[i].Encode(ids, count, next, parts_[i + 1].size());
    count = pairs_[i].size();
  }
  return ids;
}

std::vector<Vector> TupleIndex::Decode(Indexes tuples) const {
  std::vector<Vector> vectors(parts_.size());
  Buffer<uint32_t> firsts(tuples.begin(), tuples.end());
  Buffer<uint32_t> seconds(tuples.size());
  for (size_t i = pairs_.size(); i > 0; --i) {
    for (size_t row = 0; row < firsts.size(); ++row) {
      seconds[row] = pairs_[i - 1].second(firsts[row]);
      firsts[row] = pairs_[i - 1].first(firsts[row]);
    }
    vectors[i] = TakeFromTable(parts_[i].values(), seconds);
  }
  vectors[0] = TakeFromTable(parts_[0].values(), firsts);
  return vectors;
}

uint32_t TupleIndex::size() const {
  return pairs_.empty() ? parts_[0].size() : pairs_.back().size();
}

bool TupleIndex::has_nested() const { return std::ranges::any_of(parts_, &ValueIndex::has_nested); }

}  // namespace quern
