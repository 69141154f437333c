// top and applyGroupLimits, which yield an array of the rows with the largest values.

#include <algorithm>
#include <cmath>

#include "exec/aggregates/selecting.h"
#include "exec/columns/value_index.h"
#include "store/indexes.h"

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

  void Resize(uint32_t count) override { heaps_.resize(count); }

  // Turns a group's held slots into its result.
  virtual void Choose(Buffer<uint32_t>& slots) { std::ranges::sort(slots, Better()); }

 private:
  bool Full(const Buffer<uint32_t>& heap) const {
    return static_cast<double>(heap.size()) >= capacity_;
  }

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
    // With no bound, nothing is ever dropped, and the slots stay in order.
    if (std::isfinite(capacity_)) std::ranges::push_heap(heap, Better());
  }

  Runs Candidates(Indexes groups) override {
    Runs held{.starts = {0}};
    for (const uint32_t group : groups) {
      held.rows.insert(held.rows.end(), heaps_[group].begin(), heaps_[group].end());
      if (std::isfinite(capacity_))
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
  // For each part of the key that has a limit, a number for each row's value.
  using Parts = std::vector<Buffer<uint32_t>>;

  void Resize(uint32_t count) override {
    RankedAggregate::Resize(count);
    if (count == 0) indexes_.clear();
  }

  void Choose(Buffer<uint32_t>& slots) override {
    ColumnBatch held(slots.size());
    cargo().Put(slots, held);
    Parts parts;
    for (const Shape& part : cargo().shape().children[0].children) {
      if (indexes_.size() == parts.size()) indexes_.emplace_back(part.dictionary, nullptr);
      parts.push_back(indexes_[parts.size()].Encode(held.Column(part.column)));
    }
    Buffer<uint32_t> rows = Sequence(slots.size());
    Buffer<uint32_t> kept;
    Limit(rows, 0, parts, slots, kept);
    if (static_cast<double>(kept.size()) > limits_.total) {
      std::ranges::sort(kept, Better());
      kept.resize(static_cast<size_t>(limits_.total));
    }
    std::ranges::sort(kept);
    slots = std::move(kept);
  }

  // `rows` share their first `depth` key parts. Appends the slots of those that stay to `kept`.
  void Limit(std::span<uint32_t> rows, size_t depth, const Parts& parts, Indexes slots,
             Buffer<uint32_t>& kept) const {
    if (depth == parts.size()) {
      for (const uint32_t row : rows) kept.push_back(slots[row]);
      return;
    }
    struct Branch {
      double sum;
      std::span<uint32_t> rows;
    };
    const Indexes part = parts[depth];
    // Rows that come straight from a grouping are in order already.
    const auto place = [part](uint32_t row) { return std::pair(part[row], row); };
    if (!std::ranges::is_sorted(rows, {}, place)) std::ranges::sort(rows, {}, place);
    std::vector<Branch> branches;
    for (size_t begin = 0, end = 0; begin < rows.size(); begin = end) {
      double sum = 0;
      for (; end < rows.size() && part[rows[end]] == part[rows[begin]]; ++end) {
        sum += score(slots[rows[end]]);
      }
      branches.push_back({sum, rows.subspan(begin, end - begin)});
    }
    const auto count = std::min(static_cast<double>(branches.size()), limits_.parts[depth]);
    const auto last = branches.begin() + static_cast<ptrdiff_t>(count);
    std::ranges::nth_element(branches, last, [](const Branch& a, const Branch& b) {
      return a.sum > b.sum || (a.sum == b.sum && a.rows[0] < b.rows[0]);
    });
    for (const Branch& branch : std::span(branches.begin(), last)) {
      Limit(branch.rows, depth + 1, parts, slots, kept);
    }
  }

  GroupLimits limits_;
  std::vector<ValueIndex> indexes_;  // They serve all groups, since each is costly to make.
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
