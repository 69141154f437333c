// The reducers whose state is a few numbers.

#include <algorithm>
#include <array>
#include <cstring>
#include <limits>
#include <numeric>
#include <optional>

#include "exec/aggregates/aggregate.h"

namespace quern {
namespace {

// Each state has Add, Merge, and Results, in which nothing stands for null.
template <size_t kCount>
using Results = std::array<std::optional<double>, kCount>;

struct Sum {
  double sum = 0;
  void Add(double number) { sum += number; }
  void Merge(const Sum& other) { sum += other.sum; }
  Results<1> Finish() const { return {sum}; }
};

struct SampledCount : Sum {
  void Add(double factor) { sum += 1 / factor; }
};

struct Count {
  uint64_t count = 0;
  void Merge(const Count& other) { count += other.count; }
  Results<1> Finish() const { return {static_cast<double>(count)}; }
};

struct Average {
  double sum = 0;
  double count = 0;
  void Add(double number) { Merge({number, 1}); }
  void Merge(const Average& other) {
    sum += other.sum;
    count += other.count;
  }
  Results<1> Finish() const { return {count > 0 ? std::optional(sum / count) : std::nullopt}; }
};

template <int kSign>
struct Extreme {
  double best = -std::numeric_limits<double>::infinity();
  void Add(double number) { best = std::max(best, kSign * number); }
  void Merge(const Extreme& other) { best = std::max(best, other.best); }
  Results<1> Finish() const {
    return {std::isfinite(best) ? std::optional(kSign * best) : std::nullopt};
  }
};

struct Summary {
  double count = 0;
  double sum = 0;
  double squares = 0;
  // The spread is measured from the first value, since squares of large numbers such as times
  // would cancel to noise.
  double origin = 0;
  double offsets = 0;
  double squared_offsets = 0;

  void Add(double number) {
    if (count == 0) origin = number;
    count += 1;
    sum += number;
    squares += number * number;
    offsets += number - origin;
    squared_offsets += (number - origin) * (number - origin);
  }
  void Merge(const Summary& other) {
    if (other.count == 0) return;
    if (count == 0) origin = other.origin;
    const double shift = other.origin - origin;
    count += other.count;
    sum += other.sum;
    squares += other.squares;
    offsets += other.offsets + other.count * shift;
    squared_offsets += other.squared_offsets + shift * (2 * other.offsets + other.count * shift);
  }
  Results<5> Finish() const {
    if (count == 0) return {0, 0, 0, std::nullopt, std::nullopt};
    const double variance = (squared_offsets - offsets * offsets / count) / count;
    return {count, sum, squares, sum / count, std::sqrt(std::max(variance, 0.0))};
  }
};

template <typename State>
class NumericAggregate : public Aggregate {
 public:
  NumericAggregate(Context& context, uint32_t input) : input_(input) {
    // Only a state that has a result before any input is never null.
    const auto initial = State().Finish();
    for (const auto& result : initial) {
      outputs_.push_back(context.NewColumn(kNumbers | kVaried | (result ? 0 : kStrings)));
    }
  }

  Shape shape() const override {
    if (outputs_.size() == 1) return outputs_[0];
    return {.kind = Shape::Kind::kObject,
            .names = {"count", "sum", "sum_squares", "avg", "stddev"},
            .children = outputs_};
  }

  void Clear() override { states_.clear(); }

  void Add(ColumnBatch& batch, Grouping& grouping) override {
    states_.resize(grouping.count());
    if (grouping.by_ranges()) {
      AddRanges(batch, grouping.runs().starts);
    } else {
      AddRows(batch, grouping.ids());
    }
  }

  void Write(Indexes groups, ByteWriter& out) override {
    std::vector<State> states(groups.size());
    for (size_t i = 0; i < groups.size(); ++i) states[i] = states_[groups[i]];
    out.PutRaw(states.data(), states.size() * sizeof(State));
  }

  void Merge(ByteReader& in, Indexes groups, uint32_t count) override {
    states_.resize(count);
    const char* bytes = in.GetRaw(groups.size() * sizeof(State)).data();
    for (const uint32_t group : groups) {
      State state;
      std::memcpy(&state, std::exchange(bytes, bytes + sizeof state), sizeof state);
      states_[group].Merge(state);
    }
  }

  void Finish(Indexes groups, ColumnBatch& out) override {
    std::vector<Vector> vectors(outputs_.size(), {.numbers = Buffer<double>(groups.size())});
    for (size_t row = 0; row < groups.size(); ++row) {
      const auto results = states_[groups[row]].Finish();
      for (size_t i = 0; i < results.size(); ++i) {
        vectors[i].numbers[row] = results[i].value_or(0);
        if (results[i]) continue;
        vectors[i].codes.resize(groups.size(), uint32_t{kNumberCode});
        vectors[i].codes[row] = kNullCode;
      }
    }
    for (size_t i = 0; i < vectors.size(); ++i) out.Set(outputs_[i].column, std::move(vectors[i]));
  }

 private:
  void AddRanges(ColumnBatch& batch, Indexes starts) {
    if constexpr (std::is_same_v<State, Count>) {
      for (size_t i = 0; i < states_.size(); ++i) states_[i].count += starts[i + 1] - starts[i];
    } else {
      const Vector& input = batch.Column(input_);
      for (size_t i = 0; i < states_.size(); ++i) {
        State state = states_[i];
        ForEachNumber(input, starts[i], starts[i + 1], [&](size_t, double x) { state.Add(x); });
        states_[i] = state;
      }
    }
  }

  void AddRows(ColumnBatch& batch, Indexes ids) {
    if constexpr (std::is_same_v<State, Count>) {
      CountIds(ids, {reinterpret_cast<uint64_t*>(states_.data()), states_.size()});
    } else {
      ForEachNumber(batch.Column(input_), 0, ids.size(),
                    [ids, states = states_.data()](size_t row, double number) {
                      states[ids[row]].Add(number);
                    });
    }
  }

  uint32_t input_;
  std::vector<Shape> outputs_;
  std::vector<State> states_;
};

class NullAggregate : public Aggregate {
 public:
  Shape shape() const override { return Shape::Constant(Value::Null()); }
  void Clear() override {}
  void Add(ColumnBatch& /*batch*/, Grouping& /*grouping*/) override {}
  void Write(Indexes /*groups*/, ByteWriter& /*out*/) override {}
  void Merge(ByteReader& /*in*/, Indexes /*groups*/, uint32_t /*count*/) override {}
  void Finish(Indexes /*groups*/, ColumnBatch& /*out*/) override {}
};

}  // namespace

std::unique_ptr<Aggregate> MakeNumeric(Context& context, Reducer::Kind kind, uint32_t input) {
  switch (kind) {
    case Reducer::Kind::kCount:
      return std::make_unique<NumericAggregate<Count>>(context, input);
    case Reducer::Kind::kSampledCount:
      return std::make_unique<NumericAggregate<SampledCount>>(context, input);
    case Reducer::Kind::kSum:
      return std::make_unique<NumericAggregate<Sum>>(context, input);
    case Reducer::Kind::kAverage:
      return std::make_unique<NumericAggregate<Average>>(context, input);
    case Reducer::Kind::kMin:
      return std::make_unique<NumericAggregate<Extreme<-1>>>(context, input);
    case Reducer::Kind::kMax:
      return std::make_unique<NumericAggregate<Extreme<1>>>(context, input);
    case Reducer::Kind::kSummary:
      return std::make_unique<NumericAggregate<Summary>>(context, input);
    default:
      return std::make_unique<NullAggregate>();
  }
}

}  // namespace quern
