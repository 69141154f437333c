#include "mine/results/findings.h"

#include "mine/stages/stages.h"

namespace quern::mining {
namespace {

// A block is a task of the last stage, which writes about 100 bytes for each result.
constexpr uint64_t kBlockResults = 1 << 15;
constexpr uint64_t kSortedBlockResults = 1 << 13;
constexpr size_t kBlockWords = 1 << 19;
constexpr uint64_t kRankingSlack = 4096;

}  // namespace

void Finding::AppendTo(Buffer<uint32_t>& out) const {
  const size_t start = out.size();
  out.resize(start + words());
  uint32_t* at = &out[start];
  *at++ = first.size();
  *at++ = second.size();
  for (const uint32_t number : {count, first_count, second_count}) *at++ = number;
  std::ranges::copy(second, std::ranges::copy(first, at).out);
}

void CubeExpander::Arrange(const Finding& cube) {
  const auto place = [&](uint32_t item) { return places_.empty() ? item : places_[item]; };
  members_.clear();
  for (const uint32_t item : cube.first) members_.push_back({place(item), item, 0});
  for (size_t i = 0; i < cube.second.size(); ++i) {
    members_.push_back({place(cube.second[i]), cube.second[i], 1U << i});
  }
  std::ranges::sort(members_, {}, &Member::place);
  items_.resize(members_.size() + 1);
}

Ranking::Ranking(const Job& job, const Catalog& catalog, uint64_t most)
    : target_(job.options.target),
      catalog_(catalog),
      most_(most),
      expander_({.min_size = job.options.min_size, .max_size = job.options.max_size},
                catalog.places) {}

void Ranking::Add(const Finding& finding) {
  if (target_ != Target::kItemsets) return AddOne(finding);
  if (finding.count < floor_) return;
  expander_.ForEach(finding, [&](Indexes items) { AddOne({items, {}, finding.count}); });
}

void Ranking::AddOne(Finding finding) {
  double score = finding.count;
  if (target_ == Target::kRules)
    score /= static_cast<double>(finding.first_count) * finding.second_count;
  if (score < floor_) return;
  entries_.push_back({score, words_.size()});
  finding.AppendTo(words_);
  if (target_ == Target::kRules) {
    const auto second = words_.end() - static_cast<ptrdiff_t>(finding.second.size());
    const auto place = [&](uint32_t item) { return catalog_.places[item]; };
    std::ranges::sort(second - static_cast<ptrdiff_t>(finding.first.size()), second, {}, place);
    std::ranges::sort(second, words_.end(), {}, place);
  }
  if (entries_.size() >= most_ + most_ / 2 + kRankingSlack) Prune();
}

// Ties for the last place are settled by the order, until there are more than are ever sorted.
uint32_t Ranking::least_count() const {
  return static_cast<uint32_t>(floor_) + (ties_ > kMostSorted ? 1 : 0);
}

bool Ranking::Precedes(const Entry& a, const Entry& b) const {
  if (a.score != b.score) return a.score > b.score;
  const Finding x = Finding::At(&words_[a.start]);
  const Finding y = Finding::At(&words_[b.start]);
  if (x.count != y.count) return x.count > y.count;
  if (x.first.size() != y.first.size()) return x.first.size() < y.first.size();
  const auto place = [&](uint32_t item) { return catalog_.places[item]; };
  const auto [left, right] = std::ranges::mismatch(x.first, y.first);
  if (left != x.first.end()) return place(*left) < place(*right);
  return target_ == Target::kRules &&
         std::ranges::lexicographical_compare(x.second, y.second, {}, place, place);
}

void Ranking::Prune() {
  const auto last = entries_.begin() + static_cast<ptrdiff_t>(most_) - 1;
  std::ranges::nth_element(entries_, last, std::bind_front(&Ranking::Precedes, this));
  ties_ = last->score == floor_ ? ties_ + entries_.size() - most_ : 0;
  floor_ = last->score;
  entries_.resize(most_);
  Buffer<uint32_t> kept;
  for (Entry& entry : entries_) {
    Finding::At(&words_[std::exchange(entry.start, kept.size())]).AppendTo(kept);
  }
  words_ = std::move(kept);
}

void Ranking::Drain(const std::function<void(const Finding&)>& use) {
  if (entries_.size() > most_) Prune();
  std::ranges::sort(entries_, [this](const Entry& a, const Entry& b) { return Precedes(a, b); });
  for (const Entry& entry : entries_) use(Finding::At(&words_[entry.start]));
}

FindingWriter::FindingWriter(Job& job, const TaskInput& task, BlockSink& out, bool last)
    : job_(job),
      out_(out),
      last_(last),
      only_counts_(last && job.options.product == Product::kCount),
      limit_(last ? job.options.limit.value_or(UINT64_MAX) : UINT64_MAX),
      most_(last ? job.MostResults() : job.MostMined()),
      in_worker_(last ? job.results : job.derived_from) {
  in_worker_.Start(task);
  if (limit_ <= kMostRanked && !only_counts_) ranking_.emplace(job, job.CatalogOf(task), limit_);
}

void FindingWriter::Add(const Finding& finding, uint64_t results) {
  if (only_counts_) return AddCounted(results);
  if (ranking_) return ranking_->Add(finding);
  if (total_ >= limit_) return;
  total_ += results;
  if (in_worker_.Add(results) > most_) job_.Refuse(most_, !last_);
  Append(finding, results);
}

uint32_t FindingWriter::Take(const Cube& cube, uint64_t itemsets) {
  Add({cube.fixed, cube.optional, cube.count}, itemsets);
  if (ranking_) return ranking_->least_count();
  return total_ >= limit_ ? UINT32_MAX : 0;
}

void FindingWriter::Append(const Finding& finding, uint64_t results) {
  finding.AppendTo(words_);
  rows_ += results;
  if (rows_ >= kBlockResults || words_.size() >= kBlockWords) Flush();
}

void FindingWriter::Flush() {
  if (rows_ > 0)
    PutBlock(out_, Tag::kFindings, kEveryTask, std::exchange(rows_, 0), Encode(words_));
  words_.clear();
}

void FindingWriter::Finish() {
  if (ranking_) ranking_->Drain([this](const Finding& finding) { Append(finding, 1); });
  Flush();
}

uint64_t CheckedTotal(const Job& job, const TaskInput& task, bool last) {
  uint64_t total = 0;
  for (const Block* block : BlocksOf(task, Tag::kFindings)) {
    if (__builtin_add_overflow(total, block->rows, &total)) total = UINT64_MAX;
  }
  const uint64_t most = last ? job.MostResults() : job.MostMined();
  if (total > most) job.Refuse(most, !last);
  return total;
}

// The last stage writes no more of a block than its `rows`.
void CollectFindings(Job& job, const TaskInput& task, BlockSink& out) {
  const Options& options = job.options;
  const Catalog& catalog = job.Carry(task, out);
  const uint64_t found = CheckedTotal(job, task, /*last=*/true);
  uint64_t left = std::min(found, options.limit.value_or(UINT64_MAX));
  PutBlock(out, Tag::kNumber, kEveryTask, left);
  if (options.product == Product::kCount || left == 0) return;

  uint32_t tasks = 0;
  const auto next_task = [&] { return options.product == Product::kEvaluation ? 0 : tasks++; };
  if (found > kMostSorted && options.limit.value_or(UINT64_MAX) > kMostRanked) {
    for (const Block* block : BlocksOf(task, Tag::kFindings)) {
      Block share = *block;
      share.rows = std::min(share.rows, left);
      left -= share.rows;
      if (share.rows > 0) Forward(out, std::move(share), next_task());
    }
    return;
  }
  Ranking ranking(job, catalog, left);
  for (const Block* block : BlocksOf(task, Tag::kFindings)) {
    ForEachFinding(*block, [&](const Finding& finding) {
      ranking.Add(finding);
      return true;
    });
  }
  Buffer<uint32_t> words;
  uint64_t rows = 0;
  ranking.Drain([&](const Finding& finding) {
    finding.AppendTo(words);
    if (++rows < std::min(kSortedBlockResults, left)) return;
    left -= rows;
    PutBlock(out, Tag::kFindings, next_task(), std::exchange(rows, 0), Encode(words));
    words.clear();
  });
}

}  // namespace quern::mining
