#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/text.h"
#include "base/units.h"
#include "exec/columns/column_batch.h"
#include "mine/stages/row_blocks.h"
#include "mine/stages/stages.h"
#include "mine/stages/threshold.h"
#include "store/indexes.h"

namespace quern::mining {
namespace {

constexpr uint64_t kSampleEntries = 2'000'000;
constexpr size_t kMostSampledPages = 16;
constexpr size_t kFallbackItems = 1000;
// Enough for dense baskets, where one item can be a tenth of the work, to keep the cores busy.
constexpr double kSharedTasks = 48;
constexpr double kMostCells = 16 << 20;
// With no more items than this, the table of their pairs stays in the processor's cache.
constexpr uint32_t kMostItemsToCombine = 1500;

// Every item of every page.
struct Census {
  explicit Census(const TaskInput& task) {
    for (const Block* block : BlocksOf(task, Tag::kVocabulary)) {
      const auto page = DecodeBlock<Vocabulary>(*block);
      baskets += page.baskets;
      squares += static_cast<double>(page.squares);
      for (size_t i = 0; i < page.items.size(); ++i) {
        const uint32_t number = items.Add(page.items[i]);
        if (number == counts.size()) counts.push_back(0);
        counts[number] += page.counts[i];
        entries += page.counts[i];
        if (page.names.empty()) continue;
        names.resize(counts.size());
        if (names[number].empty()) names[number] = page.names[i];
      }
    }
    if (baskets >= UINT32_MAX) {
      throw Error(ErrorCode::kSizeLimit, "there are {} baskets, and at most {} can be mined",
                  FormatCount(baskets), FormatCount(UINT32_MAX - 1));
    }
    std::vector<uint64_t> keys(counts.size());
    for (uint32_t i = 0; i < keys.size(); ++i) keys[i] = uint64_t{~counts[i]} << 32 | i;
    std::ranges::sort(keys);
    by_rank.assign(keys.begin(), keys.end());
    ranks.resize(keys.size());
    for (uint32_t rank = 0; rank < keys.size(); ++rank) ranks[by_rank[rank]] = rank;
  }

  uint32_t CountFrequent(uint32_t min_count) const {
    return std::ranges::count_if(counts, [&](uint32_t count) { return count >= min_count; });
  }

  Buffer<uint32_t> RanksOf(const TextList& texts, uint32_t end) const {
    Buffer<uint32_t> result(texts.size());
    for (size_t i = 0; i < texts.size(); ++i) {
      const uint32_t number = items.Find(texts[i]);
      result[i] = number != Interner::kAbsent && ranks[number] < end ? ranks[number] : kNoRank;
    }
    return result;
  }

  Interner items;
  Buffer<uint32_t> counts;
  std::vector<std::string> names;
  std::vector<uint32_t> by_rank;
  Buffer<uint32_t> ranks;
  uint64_t baskets = 0;
  uint64_t entries = 0;
  double squares = 0;
};

uint32_t SampledMinCount(const Job& job, const TaskInput& task, const Census& census) {
  const auto vocabularies = BlocksOf(task, Tag::kVocabulary);
  const auto pages = BlocksOf(task, Tag::kContents);
  const uint64_t thinning = census.entries / kSampleEntries + 1;
  const uint64_t page_stride = std::min<uint64_t>(thinning, pages.size() / kMostSampledPages + 1);
  const uint64_t stride = thinning / page_stride;
  const uint32_t end = census.CountFrequent(2);
  RowMerger sample;
  uint64_t sampled = 0;
  for (size_t i = 0; i < pages.size(); i += page_stride) {
    const auto vocabulary = DecodeBlock<Vocabulary>(*vocabularies[i]);
    ForEachRanked(PageContents::Read(*pages[i]), census.RanksOf(vocabulary.items, end), 1, stride,
                  [&](Indexes items) { sample.Add(items, 1); });
    sampled += (vocabulary.baskets + stride - 1) / stride;
  }
  return ChooseMinCount(job.options, sample.rows(), end,
                        static_cast<double>(census.baskets) / static_cast<double>(sampled));
}

uint32_t MinCount(const Job& job, const TaskInput& task, const Census& census) {
  const Options& options = job.options;
  if (census.baskets == 0) return 1;
  if (options.min_count) return *options.min_count;
  if (options.min_support) {
    auto count = static_cast<uint32_t>(std::max(1.0, *options.min_support * census.baskets - 1));
    while (!Reaches(count, census.baskets, *options.min_support)) ++count;
    return count;
  }
  if (options.target == Target::kCompanions) return 1;
  const uint32_t count = SampledMinCount(job, task, census);
  job.environment.notes.push_back(fmt::format(
      "No threshold was given, so {} is {}: {:.3g}% of the {} baskets.", options.Spell("min-count"),
      count, 100.0 * count / census.baskets, FormatCount(census.baskets)));
  return count;
}

// Numbers in order of size come first, then other values that are not strings, then strings.
Buffer<uint32_t> ShowingPlaces(const TextList& items) {
  std::vector<double> numbers(items.size(), HUGE_VAL);
  for (size_t i = 0; i < items.size(); ++i) {
    if (!items[i].starts_with(kJsonMark)) continue;
    const Value value = ItemValue(items[i]);
    numbers[i] =
        value.is(Value::Kind::kNumber) ? value.number() : std::numeric_limits<double>::max();
  }
  Buffer<uint32_t> order = Sequence(items.size());
  std::ranges::sort(order, [&](uint32_t a, uint32_t b) {
    if (numbers[a] != numbers[b]) return numbers[a] < numbers[b];
    return numbers[a] == HUGE_VAL ? CompareUtf16(items[a], items[b]) < 0 : items[a] < items[b];
  });
  Buffer<uint32_t> places(order.size());
  for (uint32_t place = 0; place < order.size(); ++place) places[order[place]] = place;
  return places;
}

// Cuts the items into ranges whose baskets take about the same room.
void DivideItems(const Job& job, const Census& census, Catalog& catalog) {
  const Indexes counts = catalog.frequent_counts();
  const double kept = std::accumulate(counts.begin(), counts.end(), 0.0);
  const auto task_words = static_cast<double>(job.task_words());
  catalog.sharded = kept + BasketRows::kHeader * static_cast<double>(census.baskets) > task_words;

  // An item is more often in a long basket, so its baskets' mean size is squares / entries.
  const double size_per_entry = census.squares / census.entries / census.entries;
  const bool whole = job.options.needs_whole_baskets();
  std::vector<double> words;
  double before = 0;
  for (const uint32_t count : counts) {
    before += count;
    words.push_back(count * (BasketRows::kHeader + 1 + size_per_entry * (whole ? kept : before)));
  }
  const double total = std::accumulate(words.begin(), words.end(), 0.0);
  const double share =
      catalog.sharded ? task_words : std::max(total / kSharedTasks, task_words / 1024);
  catalog.ranges.emplace_back();
  double filled = 0;
  for (uint32_t item = 0; item < counts.size(); ++item) {
    if (filled > 0 && filled + words[item] / 2 > share) {
      catalog.ranges.push_back({item, item});
      filled = 0;
    }
    filled += words[item];
    ++catalog.ranges.back().end;
  }
}

void ChooseMethod(const Job& job, const Census& census, Catalog& catalog) {
  const Indexes counts = catalog.frequent_counts();
  const double kept = std::accumulate(counts.begin(), counts.end(), 0.0) / census.entries;
  const double pairs = census.squares * kept * kept / 2;
  const double cells = catalog.frequent * (catalog.frequent + 1.0) / 2;
  catalog.pair_table =
      job.MinedGoal(1).max_size <= 2 && cells <= kMostCells && cells * catalog.pages <= 4 * pairs;
  // Shared baskets of few items are mined as words, which is quicker still.
  const bool quicker = catalog.pair_table && job.options.family == Family::kFrequent &&
                       catalog.frequent <= kMostItemsToCombine &&
                       (catalog.sharded || catalog.frequent > WordMiner::kMostItems);
  const Method asked = job.options.method;
  catalog.method = asked != Method::kAuto ? asked
                   : quicker              ? Method::kCombinations
                                          : Method::kFpGrowth;
}

// The item to hide is the one whose text hashes lowest, under a seed that the whole basket gives.
// So it does not depend on the order of the lines.
void AddTrials(const Page& page, const Census& census, Catalog& catalog) {
  const TextList& texts = page.vocabulary.items;
  const Buffer<uint32_t> ranks = census.RanksOf(texts, catalog.items.size());
  page.contents.ForEach([&](size_t, Indexes items) {
    uint64_t seed = 0;
    for (const uint32_t item : items) seed += HashBytes(texts[item]);
    const uint32_t hidden =
        std::ranges::min(items, {}, [&](uint32_t item) { return HashBytes(texts[item], seed); });
    Trial& trial = catalog.trials.emplace_back();
    if (ranks[hidden] != kNoRank) trial.hidden = ranks[hidden];
    for (const uint32_t item : items) {
      if (item != hidden && ranks[item] != kNoRank) trial.items.push_back(ranks[item]);
    }
  });
}

}  // namespace

void RankItems(Job& job, const TaskInput& task, BlockSink& out) {
  const Options& options = job.options;
  const Census census(task);
  const auto vocabularies = BlocksOf(task, Tag::kVocabulary);
  const auto pages = BlocksOf(task, Tag::kContents);

  Catalog catalog = {census.baskets, census.counts.size(), MinCount(job, task, census)};
  catalog.frequent = census.CountFrequent(catalog.min_count);
  const size_t spare = options.recommends() ? std::min(kFallbackItems, census.counts.size()) : 0;
  for (uint32_t rank = 0; rank < std::max<size_t>(catalog.frequent, spare); ++rank) {
    const uint32_t number = census.by_rank[rank];
    catalog.items.Add(census.items.texts()[number]);
    catalog.counts.push_back(census.counts[number]);
    if (options.named) catalog.names.Add(census.names[number]);
  }
  if (options.product != Product::kCount) catalog.places = ShowingPlaces(catalog.items);
  catalog.pages = pages.size();
  DivideItems(job, census, catalog);
  ChooseMethod(job, census, catalog);
  for (const Block* block : BlocksOf(task, Tag::kHeldOut)) {
    AddTrials(DecodeBlock<Page>(*block), census, catalog);
  }
  if (options.target == Target::kRules && !options.min_confidence) {
    job.environment.notes.push_back(fmt::format("No confidence was given, so {} is {}.",
                                                options.Spell("min-confidence"),
                                                options.Confidence()));
  }

  PutBlock(out, Tag::kCatalog, kEveryTask, 0, Encode(catalog));
  for (uint32_t page = 0; page < pages.size(); ++page) {
    const auto vocabulary = DecodeBlock<Vocabulary>(*vocabularies[page]);
    PutBlock(out, Tag::kRanks, page, 0, Encode(census.RanksOf(vocabulary.items, catalog.frequent)));
    Forward(out, *pages[page], page);
  }
}

RowMerger RankedRows(const TaskInput& task, size_t least) {
  const Blocks pages = BlocksOf(task, Tag::kContents);
  if (pages.empty()) return RowMerger();
  const PageContents page = PageContents::Read(*pages[0]);
  RowMerger rows(page.sizes.size());
  ForEachRanked(page, DecodeBlock<Buffer<uint32_t>>(*BlocksOf(task, Tag::kRanks).at(0)), least, 1,
                [&](Indexes items) { rows.Add(items, 1); });
  return rows;
}

}  // namespace quern::mining
