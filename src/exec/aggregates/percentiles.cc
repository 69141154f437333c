// Exact percentiles, by nearest rank.

#include <hwy/contrib/sort/vqsort.h>

#include <algorithm>
#include <optional>

#include "exec/aggregates/aggregate.h"
#include "shuffle/ranked_numbers.h"
#include "store/indexes.h"

namespace quern {
namespace {

// The allowance keeps a product such as 99.9 × 1000 from rounding up to the next rank.
uint64_t RankOf(double percentile, uint64_t total) {
  return static_cast<uint64_t>(
      std::ceil(percentile * static_cast<double>(total) / 100 * (1 - 1e-15)));
}

// A group's numbers. Measurements repeat a lot, so those of a large group become counts.
class Sample {
 public:
  [[gnu::noinline]] void Add(double number) {
    if (Tally(number)) return;
    numbers_.push_back(number + 0.0);  // The sum turns -0 into 0.
    if (numbers_.size() == kTalliedAt || numbers_.size() == kCountedAt) Count();
  }

  // False unless the number has a tally.
  bool TallyWhole(uint32_t number) {
    if (number >= tallies_.size()) return false;
    ++tallies_[number];
    return true;
  }

  uint64_t weight() const { return numbers_.size() + counted_.size() + tallies_.size(); }

  void Write(ByteWriter& out) {
    if (numbers_.size() < kCountedAt) Count();
    // Most tallies are small, and the others travel as counts.
    Buffer<uint16_t> small(tallies_.size());
    std::ranges::transform(tallies_, small.begin(),
                           [](uint64_t tally) { return tally <= UINT16_MAX ? tally : 0; });
    MoveTallies(UINT16_MAX);
    out.Put(numbers_);
    out.Put(small);
    out.Put<uint64_t>(counted_.size());
    out.PutRaw(counted_.data(), counted_.size() * sizeof(Counted));
  }

  void Merge(ByteReader& in) {
    const auto numbers = in.Get<Buffer<double>>();
    numbers_.insert(numbers_.end(), numbers.begin(), numbers.end());
    const auto tallies = in.Get<Buffer<uint16_t>>();
    if (tallies.size() > tallies_.size()) tallies_.resize(tallies.size(), 0);
    std::transform(tallies.begin(), tallies.end(), tallies_.begin(), tallies_.begin(), std::plus());
    std::vector<Counted> counts(in.Get<uint64_t>());
    const size_t bytes = counts.size() * sizeof(Counted);
    in.GetRaw(bytes).copy(reinterpret_cast<char*>(counts.data()), bytes);
    AddCounts(counts);
  }

  // Nothing if there are no numbers.
  std::vector<double> Percentiles(const std::vector<double>& percentiles) {
    Sort();
    uint64_t total = 0;
    for (Counted& entry : counted_) entry.count = total += entry.count;
    total += numbers_.size();
    std::vector<double> results;
    if (total == 0) return results;
    for (const double percentile : percentiles)
      results.push_back(AtRank(RankOf(percentile, total)));
    return results;
  }

  void Spill(RankedNumbers& spilled) {
    Sort();
    spilled.Add(numbers_);
    std::vector<double> numbers;
    std::vector<uint64_t> totals;
    for (const Counted& entry : counted_) {
      numbers.push_back(entry.number);
      totals.push_back(entry.count + (totals.empty() ? 0 : totals.back()));
    }
    spilled.Add(numbers, totals);
  }

 private:
  struct Counted {
    double number;
    uint64_t count;
  };

  // A group that does not repeat enough at this size is not tried again.
  static constexpr size_t kCountedAt = 1 << 15;
  static constexpr size_t kTalliedAt = 1 << 11;

  // Sorts the numbers, and adds the tallies to the counts.
  void Sort() {
    hwy::VQSort(numbers_.data(), numbers_.size(), hwy::SortAscending());
    MoveTallies(0);
  }

  // Turns those above `most` into counts.
  void MoveTallies(uint64_t most) {
    std::vector<Counted> moved;
    for (size_t number = 0; number < tallies_.size(); ++number) {
      if (tallies_[number] <= most) continue;
      moved.push_back({static_cast<double>(number), std::exchange(tallies_[number], 0)});
    }
    AddCounts(moved);
  }

  // False unless the number is whole, and has a tally.
  bool Tally(double number) {
    if (!(number >= 0 && number < static_cast<double>(std::ssize(tallies_)))) return false;
    const auto whole = static_cast<uint32_t>(number);
    return whole == number && TallyWhole(whole);
  }

  // Turns the numbers into tallies or counts, if that takes less room.
  void Count() {
    const size_t room = 2 * std::max(numbers_.size(), tallies_.size());
    const auto fits = [room](double number) {
      return number >= 0 && number < static_cast<double>(room) && number == std::floor(number);
    };
    if (numbers_.size() >= kTalliedAt && room <= 2 * kCountedAt &&
        std::ranges::count_if(numbers_, fits) > std::ssize(numbers_) / 2) {
      tallies_.resize(room, 0);
      std::erase_if(numbers_, [this](double number) { return Tally(number); });
    }
    if (numbers_.size() < 256) return;
    hwy::VQSort(numbers_.data(), numbers_.size(), hwy::SortAscending());
    std::vector<Counted> counts;
    for (const double number : numbers_) {
      if (counts.empty() || counts.back().number != number) counts.push_back({number, 0});
      ++counts.back().count;
    }
    if (counts.size() > numbers_.size() / 4) return;
    AddCounts(counts);
    numbers_.clear();
  }

  // Both lists are ascending and distinct.
  void AddCounts(const std::vector<Counted>& counts) {
    if (counts.empty()) return;
    std::vector<Counted> merged;
    merged.reserve(counted_.size() + counts.size());
    auto old = counted_.begin();
    for (Counted entry : counts) {
      while (old != counted_.end() && old->number < entry.number) merged.push_back(*old++);
      if (old != counted_.end() && old->number == entry.number) entry.count += old++->count;
      merged.push_back(entry);
    }
    merged.insert(merged.end(), old, counted_.end());
    counted_ = std::move(merged);
  }

  // These two require both lists sorted, and the counts cumulative.
  uint64_t CountUpTo(double number) const {
    const auto after = std::ranges::upper_bound(counted_, number, {}, &Counted::number);
    return (after == counted_.begin() ? 0 : after[-1].count) +
           (std::ranges::upper_bound(numbers_, number) - numbers_.begin());
  }

  double AtRank(uint64_t rank) const {
    const auto below = [&](double number) { return CountUpTo(number) < rank; };
    const auto single = std::ranges::partition_point(numbers_, below);
    const auto counted = std::ranges::partition_point(counted_, below, &Counted::number);
    if (counted == counted_.end()) return *single;
    return single == numbers_.end() ? counted->number : std::min(*single, counted->number);
  }

  Buffer<double> numbers_;
  Buffer<uint64_t> tallies_;  // For each of the first whole numbers.
  std::vector<Counted> counted_;
};

class PercentileAggregate : public Aggregate {
 public:
  PercentileAggregate(Context& context, const Reducer& reducer, uint32_t input)
      : folder_(context.environment().temporary_folder),
        percentiles_(reducer.percentiles),
        as_list_(reducer.kind == Reducer::Kind::kPercentiles),
        input_(input),
        present_(context.NewColumn(kBooleans).column) {
    for (size_t i = 0; i < percentiles_.size(); ++i) {
      outputs_.push_back(context.NewColumn(kNumbers | kVaried));
    }
  }

  Shape shape() const override {
    if (!as_list_) return Shape::Column(outputs_[0].column, kNumbers | kStrings | kVaried);
    std::vector<Shape> entries;
    entries.reserve(outputs_.size());
    for (size_t i = 0; i < outputs_.size(); ++i) {
      entries.push_back(
          Shape::Object({{"percentile", Shape::Constant(Value::Number(percentiles_[i]))},
                         {"value", outputs_[i]}}));
    }
    return Shape::Optional(present_, Shape::List(Shape::Kind::kArray, std::move(entries)),
                           Value::MakeArray({}));
  }

  void Clear() override {
    samples_.clear();
    spilled_.reset();
  }

  void Add(ColumnBatch& batch, Grouping& grouping) override {
    samples_.resize(grouping.count());
    const Indexes ids = grouping.ids();
    const Vector& input = batch.Column(input_);
    Sample* const samples = samples_.data();
    const Buffer<uint32_t> wholes = WholeNumbers(input.numbers);
    const Buffer<uint32_t> rows =
        input.codes.empty() ? Sequence(ids.size()) : FindCode(input.codes, kNumberCode);
    for (const uint32_t* const whole = wholes.data(); const uint32_t row : rows) {
      Sample& sample = samples[ids[row]];
      if (sample.TallyWhole(whole[row])) [[likely]] {
        continue;
      }
      if (std::isfinite(input.numbers[row])) sample.Add(input.numbers[row]);
    }
  }

  void Weigh(std::span<uint64_t> weights) const override {
    for (size_t i = 0; i < samples_.size(); ++i) weights[i] += samples_[i].weight();
  }

  void Write(Indexes groups, ByteWriter& out) override {
    for (const uint32_t group : groups) samples_[group].Write(out);
  }

  void Merge(ByteReader& in, Indexes groups, uint32_t count) override {
    samples_.resize(count);
    for (const uint32_t group : groups) samples_[group].Merge(in);
  }

  void Spill(uint32_t group) override {
    if (!spilled_) spilled_.emplace(folder_);
    samples_[group].Spill(*spilled_);
    for (Sample& sample : samples_) sample = {};
  }

  void Finish(Indexes groups, ColumnBatch& out) override {
    if (spilled_) Spill(groups[0]);
    Vector present{Buffer<uint32_t>(groups.size())};
    std::vector<Vector> vectors(outputs_.size(), {Buffer<uint32_t>(groups.size(), kNullCode),
                                                  Buffer<double>(groups.size(), 0.0)});
    for (size_t row = 0; row < groups.size(); ++row) {
      Sample sample = std::move(samples_[groups[row]]);
      present.codes[row] =
          sample.weight() > 0 || (spilled_ && spilled_->size() > 0) ? kTrueCode : kFalseCode;
      const std::vector<double> results =
          spilled_ ? SpilledPercentiles() : sample.Percentiles(percentiles_);
      for (size_t i = 0; i < results.size(); ++i) {
        vectors[i].codes[row] = kNumberCode;
        vectors[i].numbers[row] = results[i];
      }
    }
    out.Set(present_, std::move(present));
    for (size_t i = 0; i < vectors.size(); ++i) out.Set(outputs_[i].column, std::move(vectors[i]));
  }

 private:
  std::vector<double> SpilledPercentiles() const {
    std::vector<double> results;
    for (const double percentile : percentiles_) {
      const uint64_t total = spilled_.value().size();
      if (total > 0) results.push_back(spilled_->AtRank(RankOf(percentile, total)));
    }
    return results;
  }

  std::string folder_;
  std::vector<double> percentiles_;
  bool as_list_;
  uint32_t input_;
  uint32_t present_;
  std::vector<Shape> outputs_;
  std::vector<Sample> samples_;
  std::optional<RankedNumbers> spilled_;
};

}  // namespace

std::unique_ptr<Aggregate> MakePercentiles(Context& context, const Reducer& reducer,
                                           uint32_t input) {
  return std::make_unique<PercentileAggregate>(context, reducer, input);
}

}  // namespace quern
