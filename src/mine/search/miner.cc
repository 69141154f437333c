#include "mine/search/miner.h"

#include <algorithm>
#include <array>

namespace quern::mining {
namespace {

// Words and columns cost the same however few of their bits are set. They are used where at least
// one bit in this many is.
constexpr uint64_t kSparsestWords = 16;
constexpr uint64_t kSparsestColumns = 12;

}  // namespace

Miner::Miner(BasketRows rows, Indexes counts, ItemRange owned)
    : owned_(owned), counter_(counts.size()), places_(counts.size()), bits_(counts.size()) {
  Level& root = levels_.emplace_back(std::move(rows));
  for (uint32_t item = 0; item < counts.size(); ++item) {
    root.extensions.push_back({item, counts[item]});
  }
}

const Occurrences& Miner::RootOccurrences() {
  Level& root = levels_[0];
  if (!std::exchange(indexed_, true)) root.occurrences.Build(root.rows, owned_);
  return root.occurrences;
}

const Buffer<Extension>& Miner::Companions(uint32_t item, uint32_t min_count) {
  counter_.Count(levels_[0].rows, RootOccurrences().of(item), item, places_.size(), min_count,
                 found_);
  std::erase_if(found_, [item](const Extension& other) { return other.item == item; });
  return found_;
}

void Miner::Mine(uint32_t item, Search& search) {
  const Level& root = levels_[0];
  if (root.extensions.size() > WordMiner::kMostItems) {
    RootOccurrences();
    return Visit(search, 0, item);
  }
  if (!root_words_) {
    const BasketRows& rows = root.rows;
    size_t size = 0;
    for (size_t row = 0; row < rows.end(); row = rows.next(row)) ++size;
    WordRows& out = root_words_.emplace().Start(size, root.extensions, root.extensions.size());
    for (size_t row = 0; row < rows.end(); row = rows.next(row)) {
      uint64_t word = 0;
      for (const uint32_t held : rows.items(row)) word |= uint64_t{1} << held;
      out.words[out.size] = word;
      out.weights[out.size++] = rows.weight(row);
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
  Expand(search, depth, {level, level.occurrences.of(own), own, count});
}

void Miner::Expand(Search& search, size_t depth, Node node) {
  const Buffer<Extension>& known = node.level.extensions;
  counter_.Count(node.level.rows, node.rows, node.own,
                 search.needs_excluded() ? known.size() : node.own, search.min_count(), found_);
  size_t size = 0;
  uint64_t set_bits = 0;
  for (const Extension other : found_) {
    if (other.item == node.own) continue;
    if (other.count < node.count) {
      found_[size++] = other;
      node.candidates += other.item < node.own;
      set_bits += other.count;
    } else if (other.item < node.own) {
      search.AddPerfect(known[other.item].item);
    } else {
      return;
    }
  }
  found_.resize(size);
  if (!search.Arrive(node.count, node.candidates, size - node.candidates)) return;

  if (search.IsLeaf(1, size - 1)) {
    for (const Extension other : found_) {
      const Search::Step step(search, known[other.item].item);
      search.Report(other.count);
    }
    return;
  }
  const uint64_t sparseness = size * node.count / set_bits;
  if (node.count <= ColumnMiner<1>::kMostBaskets) return MineAsColumns<1>(search, node);
  if (size <= WordMiner::kMostItems && (sparseness < kSparsestWords || size <= 12)) {
    return MineAsWords(search, node);
  }
  if (sparseness < kSparsestColumns) {
    if (node.count <= ColumnMiner<2>::kMostBaskets) return MineAsColumns<2>(search, node);
    if (node.count <= ColumnMiner<4>::kMostBaskets) return MineAsColumns<4>(search, node);
    if (node.count <= ColumnMiner<8>::kMostBaskets) return MineAsColumns<8>(search, node);
  }
  if (search.is(Family::kMaximal) && TakeAll(search, depth, node)) return;
  MineAsLists(search, depth, node);
}

// If the set with all its candidates is frequent, no other below the node can be maximal. Among
// the rows that hold them all, they are perfect.
bool Miner::TakeAll(Search& search, size_t depth, const Node& node) {
  const std::span<const Extension> candidates(found_.data(), node.candidates);
  Buffer<uint32_t> rows;
  uint32_t count = 0;
  for (const uint32_t row : node.rows) {
    const Indexes items = node.level.rows.items(row);
    if (items.size() <= candidates.size()) continue;
    if (!std::ranges::includes(items, candidates, {}, {}, &Extension::item)) continue;
    rows.push_back(row);
    count += node.level.rows.weight(row);
  }
  if (count < search.min_count()) return false;
  // The items that were perfect already will be found again.
  search.DropPerfect(node.level.extensions[node.own].item);
  Expand(search, depth, {node.level, rows, node.own, count});
  return true;
}

void Miner::SortCandidates(const Node& node) {
  std::sort(found_.begin(), found_.begin() + node.candidates, [](Extension a, Extension b) {
    return a.count != b.count ? a.count > b.count : a.item < b.item;
  });
}

void Miner::MineAsLists(Search& search, size_t depth, const Node& node) {
  if (levels_.size() == depth + 1) levels_.emplace_back();
  Level& child = levels_[depth + 1];
  size_t room = 1;
  child.extensions.clear();
  for (const Extension other : found_) {
    child.extensions.push_back({node.level.extensions[other.item].item, other.count});
    places_[other.item] = child.extensions.size();
    room += std::min<size_t>(other.count, node.rows.size());
  }
  Buffer<uint32_t>& words = child.rows.words;
  words.clear();
  words.resize(room + node.rows.size() * BasketRows::kHeader);
  uint32_t* row = words.data();
  const uint32_t* const places = places_.data();
  ScanRows(node.level.rows, node.rows, node.own, search.needs_excluded(),
           [&](uint32_t weight, const uint32_t* at, auto is_end) {
             uint32_t* const items = row + BasketRows::kHeader;
             uint32_t size = 0;
             for (; !is_end(at); ++at) {
               const uint32_t place = places[*at];
               items[size] = place - 1;
               size += place != 0;
             }
             row[0] = weight;
             row[1] = size;
             // A row with one item has been counted, and adds to no larger set.
             row = size > 1 && items[0] < node.candidates ? items + size : row;
           });
  words.resize(row - words.data());
  for (const Extension other : found_) places_[other.item] = 0;

  child.occurrences.Build(child.rows, {0, static_cast<uint32_t>(node.candidates)});
  for (uint32_t own = 0; own < node.candidates; ++own) Visit(search, depth + 1, own);
}

void Miner::MineAsWords(Search& search, const Node& node) {
  SortCandidates(node);
  std::array<Extension, WordMiner::kMostItems> extensions;
  for (size_t bit = 0; bit < found_.size(); ++bit) {
    extensions[bit] = {node.level.extensions[found_[bit].item].item, found_[bit].count};
    bits_[found_[bit].item] = uint64_t{1} << bit;
  }
  WordRows& out =
      words_.Start(node.rows.size(), {extensions.data(), found_.size()}, node.candidates);
  size_t size = 0;
  ScanRows(node.level.rows, node.rows, node.own, search.needs_excluded(),
           [&](uint32_t weight, const uint32_t* at, auto is_end) {
             uint64_t word = 0;
             for (; !is_end(at); ++at) word |= bits_[*at];
             out.words[size] = word;
             out.weights[size] = weight;
             size += word != 0;
           });
  out.size = size;
  for (const Extension other : found_) bits_[other.item] = 0;
  words_.MineChildren(search);
}

template <size_t kWords>
void Miner::MineAsColumns(Search& search, const Node& node) {
  SortCandidates(node);
  auto& miner = std::get<Columns<kWords>>(columns_).miner;
  auto& columns = std::get<Columns<kWords>>(columns_).columns;
  columns.resize(found_.size() + 1);  // The first takes the items that were dropped.
  for (size_t i = 0; i < found_.size(); ++i) {
    columns[i + 1] = {{}, {node.level.extensions[found_[i].item].item, found_[i].count}};
    places_[found_[i].item] = i + 1;
  }
  uint32_t basket = 0;
  ScanRows(node.level.rows, node.rows, node.own, search.needs_excluded(),
           [&](uint32_t weight, const uint32_t* begin, auto is_end) {
             while (weight > 0) {
               const uint32_t run = std::min(weight, 64 - basket % 64);
               const uint64_t bits = UINT64_MAX >> (64 - run) << basket % 64;
               for (const uint32_t* at = begin; !is_end(at); ++at) {
                 columns[places_[*at]].bits[basket / 64] |= bits;
               }
               basket += run;
               weight -= run;
             }
           });
  for (const Extension other : found_) places_[other.item] = 0;
  miner.MineChildren(search, std::span(columns).subspan(1), node.candidates);
}

}  // namespace quern::mining
