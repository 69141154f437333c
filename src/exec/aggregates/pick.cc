// any, min_by and max_by.

#include <algorithm>

#include "exec/aggregates/selecting.h"

namespace quern {
namespace {

class PickAggregate : public SelectingAggregate {
 public:
  PickAggregate(Context& context, Reducer::Kind kind, uint32_t input, const Shape& elements)
      : SelectingAggregate(
            context, kind == Reducer::Kind::kAny ? std::nullopt : std::optional(input), elements),
        sign_(kind == Reducer::Kind::kMinBy ? -1 : 1),
        always_present_(kind == Reducer::Kind::kAny),
        present_(context.NewColumn(kBooleans).column) {}

  Shape shape() const override {
    if (always_present_) return cargo().shape();
    return Shape::Optional(present_, cargo().shape(), Value::Null());
  }

  void Finish(Indexes groups, ColumnBatch& out) override {
    Buffer<uint32_t> slots(groups.size());
    for (size_t i = 0; i < groups.size(); ++i) slots[i] = states_[groups[i]].slot;
    cargo().Put(slots, out);
    out.Set(present_, Presence(slots));
  }

 private:
  struct State {
    double best = -std::numeric_limits<double>::infinity();  // Of the rows shortlisted.
    uint32_t row = kNoRow;                                   // Within the current batch.
    uint32_t slot = kNoRow;
  };

  void Resize(uint32_t count) override { states_.resize(count); }

  Buffer<uint32_t> Shortlist(const Vector& scores, Indexes ids) override {
    Buffer<uint32_t> rows;
    ForEachNumber(scores, 0, ids.size(), [&](size_t row, double number) {
      State& state = states_[ids[row]];
      if (sign_ * number <= state.best) return;
      state.best = sign_ * number;
      state.row = row;
      rows.push_back(row);
    });
    std::erase_if(rows, [&](uint32_t row) { return states_[ids[row]].row != row; });
    return rows;
  }

  void Offer(uint32_t group, uint32_t slot) override {
    uint32_t& held = states_[group].slot;
    if (held == kNoRow || sign_ * score(slot) > sign_ * score(held)) held = slot;
  }

  Runs Candidates(Indexes groups) override {
    Runs held{.starts = {0}};
    for (const uint32_t group : groups) {
      if (states_[group].slot != kNoRow) held.rows.push_back(states_[group].slot);
      held.starts.push_back(held.rows.size());
    }
    return held;
  }

  double sign_;
  bool always_present_;
  uint32_t present_;
  std::vector<State> states_;
};

}  // namespace

std::unique_ptr<Aggregate> MakePick(Context& context, Reducer::Kind kind, uint32_t input,
                                    const Shape& elements) {
  return std::make_unique<PickAggregate>(context, kind, input, elements);
}

}  // namespace quern
