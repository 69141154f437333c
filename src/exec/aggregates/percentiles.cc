// Exact percentiles, by nearest rank.

#include <hwy/contrib/sort/vqsort.h>

#include <algorithm>

#include "exec/aggregates/aggregate.h"

namespace quern {
namespace {

// A group's numbers. Measurements repeat a lot, so a large group travels as counts.
class Sample {
 public:
  void Add(double number) { numbers_.push_back(number + 0.0); }  // The sum turns -0 into 0.

  uint64_t weight() const { return numbers_.size() + counted_.size(); }

  void Write(ByteWriter& out) {
    Count();
    out.Put(numbers_);
    out.Put(counted_);
  }

  void Merge(ByteReader& in) {
    const auto numbers = in.Get<Buffer<double>>();
    numbers_.insert(numbers_.end(), numbers.begin(), numbers.end());
    const auto counted = in.Get<std::vector<Counted>>();
    counted_.insert(counted_.end(), counted.begin(), counted.end());
  }

  // Nothing if there are no numbers.
  std::vector<double> Percentiles(const std::vector<double>& percentiles) {
    hwy::VQSort(numbers_.data(), numbers_.size(), hwy::SortAscending());
    std::ranges::sort(counted_, {}, &Counted::number);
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
    auto Fields() { return std::tie(number, count); }
  };

  // Turns the numbers into counts, if they repeat enough.
  void Count() {
    if (numbers_.size() < 256) return;
    hwy::VQSort(numbers_.data(), numbers_.size(), hwy::SortAscending());
    size_t distinct = 1;
    for (size_t i = 1; i < numbers_.size(); ++i) distinct += numbers_[i] != numbers_[i - 1] ? 1 : 0;
    if (distinct > numbers_.size() / 8) return;
    for (const double number : numbers_) {
      if (counted_.empty() || counted_.back().number != number) counted_.push_back({number, 0});
      ++counted_.back().count;
    }
    numbers_ = {};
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
    ForEachNumber(batch.Column(input_), 0, ids.size(),
                  [&](size_t row, double number) { samples_[ids[row]].Add(number); });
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
