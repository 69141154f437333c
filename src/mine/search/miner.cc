#include "mine/search/miner.h"

#include <algorithm>
#include <utility>

namespace quern::mining {
namespace {

// Words and columns cost the same however few of their bits are set. They are used where at least
// one bit in this many is.
constexpr uint64_t kSparsestWords = 12;
constexpr uint64_t kSparsestColumns = 10;
constexpr size_t kFewItems = 12;

}  // namespace

Miner::Miner(BasketRows rows, Indexes counts, ItemRange owned)
    : owned_(owned), root_end_(rows.end()), projection_(counts.size()) {
  for (size_t row = 0; row < rows.end(); row = rows.next(row)) ++root_rows_;
  Level& root = levels_.emplace_back(std::move(rows.words));
  root.words.resize(root_end_ + Projection::kStride);
  for (uint32_t item = 0; item < counts.size(); ++item) {
    root.extensions.push_back({item, counts[item]});
  }
}

void Miner::IndexRoot() {
  if (std::exchange(indexed_, true)) return;
  Level& root = levels_[0];
  root.occurrences.Reset(owned_, root.extensions, root_rows_);
  for (uint32_t row = 0; row < root_end_; row += BasketRows::kHeader + root.words[row + 1]) {
    const Indexes items(&root.words[row + BasketRows::kHeader], root.words[row + 1]);
    for (uint32_t at = 0; at < items.size(); ++at) root.occurrences.Add(items[at], {row, at});
  }
}

const Buffer<Extension>& Miner::Companions(uint32_t item, uint32_t min_count) {
  IndexRoot();
  const Level& root = levels_[0];
  projection_.Gather(root.words, root.occurrences.of(item), /*whole=*/true);
  projection_.Count(root.extensions.size(), min_count, found_);
  std::erase_if(found_, [item](const Extension& other) { return other.item == item; });
  return found_;
}

void Miner::Mine(uint32_t item, Search& search) {
  const Level& root = levels_[0];
  if (root.extensions.size() > WordMiner::kMostItems) {
    IndexRoot();
    return Visit(search, 0, item);
  }
  if (!root_words_) {
    WordRows& out =
        root_words_.emplace().Start(root_rows_, root.extensions, root.extensions.size());
    for (const uint32_t* row = root.words.data(); out.size < root_rows_; ++out.size) {
      uint64_t word = 0;
      for (const uint32_t held : Indexes(row + BasketRows::kHeader, row[1]))
        word |= uint64_t{1} << held;
      out.words[out.size] = word;
      out.weights[out.size] = row[0];
      row += BasketRows::kHeader + row[1];
    }
  }
  root_words_->MineChild(search, item);
}

void Miner::Visit(Search& search, size_t depth, uint32_t own) {
  const Level& level = levels_[depth];
  const auto [item, count] = level.extensions[own];
  if (!search.wants(count)) return;
  const Search::Step step(search, item);
  if (search.IsLeaf(0, own)) return search.Report(count);
  Expand(search, depth, own, level.occurrences.of(own), count);
}

void Miner::Expand(Search& search, size_t depth, uint32_t own,
                   std::span<const Occurrence> occurrences, uint32_t count) {
  const Buffer<Extension>& known = levels_[depth].extensions;
  projection_.Gather(levels_[depth].words, occurrences, search.needs_excluded());
  projection_.Count(search.needs_excluded() ? known.size() : own, search.min_count(), found_);
  size_t size = 0;
  size_t candidates = 0;
  uint64_t set_bits = 0;
  for (const Extension other : found_) {
    if (other.item == own) continue;
    if (other.count < count) {
      found_[size++] = other;
      candidates += other.item < own;
      set_bits += other.count;
    } else if (other.item < own) {
      search.AddPerfect(known[other.item].item);
    } else {
      return;
    }
  }
  found_.resize(size);
  if (!search.Arrive(count, candidates, size - candidates)) return;
  if (search.IsLeaf(1, size - 1)) {
    for (const Extension other : found_) {
      const Search::Step step(search, known[other.item].item);
      search.Report(other.count);
    }
    return;
  }

  const uint64_t sparseness = size * count / set_bits;
  const bool words = count > ColumnMiner<1>::kMostBaskets && candidates <= WordMiner::kMostItems &&
                     size <= 2 * WordMiner::kMostItems &&
                     (sparseness < kSparsestWords || size <= kFewItems);
  const bool columns = count <= ColumnMiner<1>::kMostBaskets ||
                       (count <= ColumnMiner<8>::kMostBaskets && sparseness < kSparsestColumns);
  const auto excluded = std::partition(found_.begin(), found_.end(),
                                       [own](Extension other) { return other.item < own; });
  if (words || columns) {
    // Most frequent first, which keeps the children with many candidates small.
    std::sort(found_.begin(), excluded, [](Extension a, Extension b) {
      return (uint64_t{~a.count} << 32 | a.item) < (uint64_t{~b.count} << 32 | b.item);
    });
  } else if (!std::ranges::is_sorted(found_.begin(), excluded, {}, &Extension::item)) {
    std::ranges::sort(found_.begin(), excluded, {}, &Extension::item);
  }
  projection_.Keep(found_);
  for (Extension& other : found_) other.item = known[other.item].item;
  if (words) return MineAsWords(search, candidates);
  if (!columns) {
    if (search.is(Family::kMaximal) && TakeAll(search, depth, own, candidates)) return;
    return MineAsLists(search, depth, candidates);
  }
  if (count <= ColumnMiner<1>::kMostBaskets) return MineAsColumns<1>(search, candidates);
  if (count <= ColumnMiner<2>::kMostBaskets) return MineAsColumns<2>(search, candidates);
  if (count <= ColumnMiner<4>::kMostBaskets) return MineAsColumns<4>(search, candidates);
  MineAsColumns<8>(search, candidates);
}

// If the set with all its candidates is frequent, no other below the node can be maximal. Among
// the rows that hold them all, they are perfect.
bool Miner::TakeAll(Search& search, size_t depth, uint32_t own, size_t candidates) {
  Buffer<Occurrence> occurrences;
  uint32_t count = 0;
  for (size_t row = 0; row < projection_.rows(); ++row) {
    const size_t last = projection_.start(row) + candidates - 1;
    if (last >= projection_.start(row + 1) || projection_.items()[last] != candidates - 1) continue;
    occurrences.push_back(projection_.source(row));
    count += projection_.weight(row);
  }
  if (count < search.min_count()) return false;
  // The items that were perfect already will be found again.
  search.DropPerfect(levels_[depth].extensions[own].item);
  Expand(search, depth, own, occurrences, count);
  return true;
}

void Miner::MineAsLists(Search& search, size_t depth, size_t candidates) {
  if (levels_.size() == depth + 1) levels_.emplace_back();
  Level& child = levels_[depth + 1];
  child.extensions = found_;
  const Indexes items = projection_.items();
  const Indexes rows = projection_.entry_rows();
  MakeRoom(child.words,
           items.size() + projection_.rows() * BasketRows::kHeader + Projection::kStride);
  uint32_t* const words = child.words.data();
  for (size_t row = 0; row < projection_.rows(); ++row) {
    uint32_t* const header = words + projection_.start(row) + row * BasketRows::kHeader;
    header[0] = projection_.weight(row);
    header[1] = projection_.start(row + 1) - projection_.start(row);
  }
  child.occurrences.Reset({0, static_cast<uint32_t>(candidates)}, found_, projection_.rows());
  for (uint32_t entry = 0; entry < items.size(); ++entry) {
    const uint32_t start = projection_.start(rows[entry]);
    const uint32_t headers = rows[entry] * BasketRows::kHeader;
    words[entry + headers + BasketRows::kHeader] = items[entry];
    child.occurrences.Add(items[entry], {start + headers, entry - start});
  }
  for (uint32_t own = 0; own < candidates; ++own) Visit(search, depth + 1, own);
}

void Miner::MineAsWords(Search& search, size_t candidates) {
  WordMiner::Rows& out = words_.Start(projection_.rows(), found_, candidates);
  const Indexes items = projection_.items();
  const Indexes rows = projection_.entry_rows();
  const auto fill = [&](uint64_t* words, uint32_t part) {
    std::fill_n(words, projection_.rows(), 0);
    uint64_t word = 0;
    uint32_t last_row = 0;
    for (size_t entry = 0; entry < items.size(); ++entry) {
      const uint32_t row = rows[entry];
      word &= -static_cast<uint64_t>(row == last_row);
      word |= static_cast<uint64_t>(items[entry] / 64 == part) << items[entry] % 64;
      words[last_row = row] = word;
    }
  };
  const bool overflows = found_.size() > WordMiner::kMostItems;
  fill(out.words, 0);
  if (overflows) fill(out.overflow, 1);
  size_t size = 0;
  for (size_t row = 0, end = projection_.rows(); row < end; ++row) {
    const uint64_t word = out.words[row];
    out.words[size] = word;
    out.weights[size] = projection_.weight(row);
    if (overflows) out.overflow[size] = out.overflow[row];
    size += word != 0;
  }
  out.size = size;
  words_.MineChildren(search);
}

// A row has a bit for each of its baskets.
template <size_t kWords>
void Miner::MineAsColumns(Search& search, size_t candidates) {
  auto& [miner, columns, row_bits] = std::get<Columns<kWords>>(columns_);
  MakeRoom(row_bits, projection_.rows());
  uint32_t basket = 0;
  for (size_t row = 0; row < projection_.rows(); ++row) {
    row_bits[row] = {};
    for (const uint32_t end = basket + projection_.weight(row); basket < end;) {
      const uint32_t run = std::min(end - basket, 64 - basket % 64);
      row_bits[row][basket / 64] = UINT64_MAX >> (64 - run) << basket % 64;
      basket += run;
    }
  }
  columns.resize(found_.size());
  for (size_t i = 0; i < found_.size(); ++i) columns[i] = {{}, found_[i]};
  const Indexes items = projection_.items();
  const Indexes rows = projection_.entry_rows();
  for (size_t entry = 0; entry < items.size(); ++entry) {
    const auto bits = row_bits[rows[entry]];
    auto& column = columns[items[entry]].bits;
#pragma GCC unroll 8
    for (size_t word = 0; word < kWords; ++word) column[word] |= bits[word];
  }
  miner.MineChildren(search, columns, candidates);
}

}  // namespace quern::mining
