// top and applyGroupLimits, which yield an array of the rows with the largest values.

#include <absl/container/flat_hash_map.h>

#include <algorithm>

#include "exec/aggregates/selecting.h"

namespace quern {
namespace {

// Holds, for each group, the `capacity` best elements.
class RankedAggregate : public SelectingAggregate {
 public:
  // `held` is the element, or an array whose last item is the element.
  RankedAggregate(Context& context, double capacity, uint32_t input, const Shape& held,
                  bool wrapped)
      : SelectingAggregate(context, input, held),
        capacity_(capacity),
        output_(context.NewColumn(kScript)),
        arrays_(context.engine().MakeLoop(
            RangeLoopSpec{.input = wrapped ? cargo().shape().children.back() : cargo().shape()})) {}

  Shape shape() const override { return output_; }

  void Weigh(std::span<uint64_t> weights) const override {
    for (size_t group = 0; group < heaps_.size(); ++group) weights[group] += heaps_[group].size();
  }

  void Finish(Indexes groups, ColumnBatch& out) override {
    Runs chosen{.starts = {0}};
    for (const uint32_t group : groups) {
      Buffer<uint32_t> slots = std::move(heaps_[group]);
      Choose(slots);
      chosen.rows.insert(chosen.rows.end(), slots.begin(), slots.end());
      chosen.starts.push_back(chosen.rows.size());
    }
    ColumnBatch elements(chosen.rows.size());
    cargo().Put(chosen.rows, elements);
    out.Set(output_.column, arrays_->Run(elements, chosen.starts));
  }

 protected:
  auto Better() const {
    return [this](uint32_t a, uint32_t b) {
      return score(a) > score(b) || (score(a) == score(b) && a < b);
    };
  }

  // Turns a group's held slots into its result.
  virtual void Choose(Buffer<uint32_t>& slots) const { std::ranges::sort(slots, Better()); }

 private:
  bool Full(const Buffer<uint32_t>& heap) const {
    return static_cast<double>(heap.size()) >= capacity_;
  }

  void Resize(uint32_t count) override { heaps_.resize(count); }

  Buffer<uint32_t> Shortlist(const Vector& scores, Indexes ids) override {
    Buffer<uint32_t> rows;
    ForEachNumber(scores, 0, ids.size(), [&](size_t row, double number) {
      const Buffer<uint32_t>& heap = heaps_[ids[row]];
      if (!Full(heap) || (!heap.empty() && number > score(heap[0]))) rows.push_back(row);
    });
    return rows;
  }

  void Offer(uint32_t group, uint32_t slot) override {
    Buffer<uint32_t>& heap = heaps_[group];
    if (Full(heap)) {
      if (heap.empty() || !Better()(slot, heap[0])) return;
      std::ranges::pop_heap(heap, Better());
      heap.pop_back();
    }
    heap.push_back(slot);
    std::ranges::push_heap(heap, Better());
  }

  Runs Candidates(Indexes groups) override {
    Runs held{.starts = {0}};
    for (const uint32_t group : groups) {
      held.rows.insert(held.rows.end(), heaps_[group].begin(), heaps_[group].end());
      std::sort(held.rows.begin() + held.starts.back(), held.rows.end());
      held.starts.push_back(held.rows.size());
    }
    return held;
  }

  double capacity_;
  Shape output_;
  std::shared_ptr<RangeLoop> arrays_;
  std::vector<Buffer<uint32_t>> heaps_;  // The worst of each is on top.
};

class GroupLimitsAggregate : public RankedAggregate {
 public:
  GroupLimitsAggregate(Context& context, GroupLimits limits, uint32_t input, const Shape& key,
                       const Shape& elements)
      : RankedAggregate(context, std::numeric_limits<double>::infinity(), input,
                        Shape::List(Shape::Kind::kArray, {key, elements}), /*wrapped=*/true),
        limits_(std::move(limits)) {}

 private:
  struct Row {
    uint32_t slot;
    Value key;
  };

  void Choose(Buffer<uint32_t>& slots) const override {
    std::ranges::sort(slots);
    ColumnBatch held(slots.size());
    cargo().Put(slots, held);
    const Vector& keys = held.Column(cargo().shape().children[0].column);
    std::vector<Row> rows;
    rows.reserve(slots.size());
    for (size_t i = 0; i < slots.size(); ++i) rows.push_back({slots[i], keys.At(i).Parsed()});
    slots.clear();
    Limit(rows, 0, slots);
    if (static_cast<double>(slots.size()) > limits_.total) {
      std::ranges::sort(slots, Better());
      slots.resize(static_cast<size_t>(limits_.total));
    }
    std::ranges::sort(slots);
  }

  // `rows` share their first `depth` key parts. Appends those that stay to `kept`.
  void Limit(const std::vector<Row>& rows, size_t depth, Buffer<uint32_t>& kept) const {
    if (depth == limits_.parts.size()) {
      for (const Row& row : rows) kept.push_back(row.slot);
      return;
    }
    struct Branch {
      double sum = 0;
      std::vector<Row> rows;
    };
    std::vector<Branch> branches;
    absl::flat_hash_map<Value, size_t, Value::Hasher> by_part;
    for (const Row& row : rows) {
      const Value part = row.key.Member(std::to_string(depth));
      const size_t branch = by_part.try_emplace(part, branches.size()).first->second;
      branches.resize(by_part.size());
      branches[branch].sum += score(row.slot);
      branches[branch].rows.push_back(row);
    }
    std::ranges::stable_sort(branches, std::greater(), &Branch::sum);
    for (size_t i = 0; i < branches.size() && static_cast<double>(i) < limits_.parts[depth]; ++i) {
      Limit(branches[i].rows, depth + 1, kept);
    }
  }

  GroupLimits limits_;
};

}  // namespace

std::unique_ptr<Aggregate> MakeTop(Context& context, double count, uint32_t input,
                                   const Shape& elements) {
  return std::make_unique<RankedAggregate>(context, count, input, elements, /*wrapped=*/false);
}

std::unique_ptr<Aggregate> MakeGroupLimits(Context& context, const GroupLimits& limits,
                                           uint32_t input, const Shape& key,
                                           const Shape& elements) {
  return std::make_unique<GroupLimitsAggregate>(context, limits, input, key, elements);
}

}  // namespace quern
