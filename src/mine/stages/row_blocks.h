// Weighted rows of ranks, on their way from the map tasks of either method to its reduce tasks.
#pragma once

#include "mine/input/page.h"
#include "mine/job.h"

namespace quern::mining {

class RowBlock {
 public:
  void Add(Indexes items, uint32_t weight) {
    weights_.push_back(weight);
    sizes_.push_back(items.size());
    items_.insert(items_.end(), items.begin(), items.end());
  }
  size_t words() const { return items_.size() + BasketRows::kHeader * sizes_.size(); }

  // Writes the rows, if there are any, and forgets them.
  void Put(BlockSink& out, std::optional<uint32_t> partition) {
    if (sizes_.empty()) return;
    ByteWriter writer;
    for (const Buffer<uint32_t>* numbers : {&weights_, &sizes_, &items_})
      PutPacked(writer, *numbers);
    PutBlock(out, Tag::kRows, partition, sizes_.size(), std::move(writer.bytes()));
    for (Buffer<uint32_t>* numbers : {&weights_, &sizes_, &items_}) numbers->clear();
  }

  // Calls use(items, weight) with each row of the blocks.
  template <typename Use>
  static void ForEach(std::span<const Block* const> blocks, Use use) {
    std::string buffer;
    for (const Block* block : blocks) {
      ByteReader reader(ReadBlock(*block, buffer));
      const Buffer<uint32_t> weights = GetPacked(reader);
      const Buffer<uint32_t> sizes = GetPacked(reader);
      const Buffer<uint32_t> items = GetPacked(reader);
      const uint32_t* at = items.data();
      for (size_t row = 0; row < sizes.size(); at += sizes[row++]) {
        use(Indexes(at, sizes[row]), weights[row]);
      }
    }
  }

 private:
  Buffer<uint32_t> weights_;
  Buffer<uint32_t> sizes_;
  Buffer<uint32_t> items_;
};

// The baskets of a map task's page that have at least `least` frequent items, as merged rows.
RowMerger RankedRows(const TaskInput& task, size_t least);

// What a page's entry stands for when its item is not frequent.
constexpr uint32_t kNoRank = UINT32_MAX;

// Calls `use` with the ascending ranks of one in `stride` of the baskets, if it has at least
// `least`.
template <typename Use>
void ForEachRanked(const PageContents& page, Indexes ranks, size_t least, size_t stride, Use use) {
  Buffer<uint32_t> ranked(ranks.size() + 1);
  size_t next = 0;
  page.ForEach([&](size_t basket, Indexes items) {
    if (basket != next) return;
    next += stride;
    size_t size = 0;
    for (const uint32_t item : items) {
      const uint32_t rank = ranks[item];
      ranked[size] = rank;
      size += rank != kNoRank;
    }
    if (size < least) return;
    SortItems({ranked.data(), size});
    use(Indexes(ranked.data(), size));
  });
}

}  // namespace quern::mining
