// Exact percentiles, by nearest rank.

#include <hwy/contrib/sort/vqsort.h>

#include <algorithm>

#include "exec/aggregates/aggregate.h"

namespace quern {
namespace {

// A group's numbers. Measurements repeat a lot, so those of a large group become counts.
class Sample {
 public:
  void Add(std::span<const double> numbers) {
    const bool tried = numbers_.size() >= kCountedAt;
    numbers_.insert(numbers_.end(), numbers.begin(), numbers.end());
    if (!tried && numbers_.size() >= kCountedAt) Count();
  }

  uint64_t weight() const { return numbers_.size() + counted_.size(); }

  void Write(ByteWriter& out) {
    if (numbers_.size() < kCountedAt) Count();
    out.Put(numbers_);
    out.Put<uint64_t>(counted_.size());
    out.PutRaw(counted_.data(), counted_.size() * sizeof(Counted));
  }

  void Merge(ByteReader& in) {
    const auto numbers = in.Get<Buffer<double>>();
    numbers_.insert(numbers_.end(), numbers.begin(), numbers.end());
    std::vector<Counted> counts(in.Get<uint64_t>());
    const size_t bytes = counts.size() * sizeof(Counted);
    in.GetRaw(bytes).copy(reinterpret_cast<char*>(counts.data()), bytes);
    AddCounts(counts);
  }

  // Nothing if there are no numbers.
  std::vector<double> Percentiles(const std::vector<double>& percentiles) {
    hwy::VQSort(numbers_.data(), numbers_.size(), hwy::SortAscending());
    uint64_t total = 0;
    for (Counted& entry : counted_) entry.count = total += entry.count;
    total += numbers_.size();
    std::vector<double> results;
    if (total == 0) return results;
    for (const double percentile : percentiles) {
      // The allowance keeps a product such as 99.9 × 1000 from rounding up to the next rank.
      const double rank = std::ceil(percentile * static_cast<double>(total) / 100 * (1 - 1e-15));
      results.push_back(AtRank(static_cast<uint64_t>(rank)));
    }
    return results;
  }

 private:
  struct Counted {
    double number;
    uint64_t count;
  };

  // A group that does not repeat enough at this size is not tried again.
  static constexpr size_t kCountedAt = 1 << 15;

  // Turns the numbers into counts, if they repeat enough.
  void Count() {
    if (numbers_.size() < 256) return;
    std::vector<Counted> counts = CountWholeNumbers();
    if (counts.empty()) {
      hwy::VQSort(numbers_.data(), numbers_.size(), hwy::SortAscending());
      for (const double number : numbers_) {
        if (counts.empty() || counts.back().number != number) counts.push_back({number, 0});
        ++counts.back().count;
      }
    }
    if (counts.size() > numbers_.size() / 2) return;
    AddCounts(counts);
    numbers_.clear();
  }

  // Nothing unless they are whole and close together.
  std::vector<Counted> CountWholeNumbers() const {
    if (numbers_.size() < kCountedAt / 16) return {};
    const size_t width = kCountedAt;
    const double origin = std::max(std::floor(numbers_[0]) - kCountedAt / 2.0, 0.0);
    Buffer<uint32_t> histogram(width, 0);
    for (const double number : numbers_) {
      if (number < origin || number >= origin + static_cast<double>(width)) return {};
      const auto place = static_cast<int32_t>(number - origin);
      if (origin + place != number) return {};
      ++histogram[place];
    }
    std::vector<Counted> counts;
    for (uint32_t place = 0; place < width; ++place) {
      if (histogram[place] > 0) counts.push_back({origin + place, histogram[place]});
    }
    return counts;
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
  std::vector<Counted> counted_;
};

class PercentileAggregate : public Aggregate {
 public:
  PercentileAggregate(Context& context, const Reducer& reducer, uint32_t input)
      : percentiles_(reducer.percentiles),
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

  void Clear() override { samples_.clear(); }

  void Add(ColumnBatch& batch, Grouping& grouping) override {
    samples_.resize(grouping.count());
    const Indexes ids = grouping.ids();
    Buffer<double> numbers(ids.size());
    Buffer<uint32_t> owners(ids.size());
    size_t count = 0;
    ForEachNumber(batch.Column(input_), 0, ids.size(), [&](size_t row, double number) {
      numbers[count] = number + 0.0;  // The sum turns -0 into 0.
      owners[count++] = ids[row];
    });
    // Neighbouring rows are of one user, and so often of one group.
    for (size_t first = 0, end = 0; first < count; first = end) {
      while (end < count && owners[end] == owners[first]) ++end;
      samples_[owners[first]].Add({&numbers[first], end - first});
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

  void Finish(Indexes groups, ColumnBatch& out) override {
    Vector present{Buffer<uint32_t>(groups.size())};
    std::vector<Vector> vectors(outputs_.size(), {Buffer<uint32_t>(groups.size(), kNullCode),
                                                  Buffer<double>(groups.size(), 0.0)});
    for (size_t row = 0; row < groups.size(); ++row) {
      Sample sample = std::move(samples_[groups[row]]);
      present.codes[row] = sample.weight() > 0 ? kTrueCode : kFalseCode;
      const std::vector<double> results = sample.Percentiles(percentiles_);
      for (size_t i = 0; i < results.size(); ++i) {
        vectors[i].codes[row] = kNumberCode;
        vectors[i].numbers[row] = results[i];
      }
    }
    out.Set(present_, std::move(present));
    for (size_t i = 0; i < vectors.size(); ++i) out.Set(outputs_[i].column, std::move(vectors[i]));
  }

 private:
  std::vector<double> percentiles_;
  bool as_list_;
  uint32_t input_;
  uint32_t present_;
  std::vector<Shape> outputs_;
  std::vector<Sample> samples_;
};

}  // namespace

std::unique_ptr<Aggregate> MakePercentiles(Context& context, const Reducer& reducer,
                                           uint32_t input) {
  return std::make_unique<PercentileAggregate>(context, reducer, input);
}

}  // namespace quern
