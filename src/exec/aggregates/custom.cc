// Reducers that are JavaScript functions.

#include <algorithm>

#include "exec/aggregates/aggregate.h"
#include "exec/columns/cargo.h"
#include "exec/routines/compiled_routine.h"
#include "exec/routines/object_lists.h"
#include "store/indexes.h"

namespace quern {
namespace {

using Call = RangeLoopSpec::Call;

std::shared_ptr<RangeLoop> MakeCall(Context& context, RangeLoopSpec spec, Call call,
                                    const Shape& input) {
  spec.call = call;
  spec.input = input;
  spec.use_twin = spec.use_twin && (call == Call::kUser || call == Call::kItems);
  return context.engine().MakeLoop(std::move(spec));
}

// function(state, items). A batch holds whole users, so each group is finished at once.
class PerUserAggregate : public Aggregate {
 public:
  // Sets the columns of the result in `out`, which has a row for each range of the items.
  using Reduce = std::function<void(ColumnBatch& items, Indexes starts, ColumnBatch& out)>;

  PerUserAggregate(Shape result, Reduce reduce)
      : result_(std::move(result)), columns_(result_.Columns()), reduce_(std::move(reduce)) {}

  Shape shape() const override { return result_; }
  void Clear() override { results_ = ColumnBatch(); }

  void Add(ColumnBatch& batch, Grouping& grouping) override {
    const Runs& runs = grouping.runs();
    ColumnBatch items = runs.Arrange(batch);
    results_ = ColumnBatch(runs.groups.size());
    reduce_(items, runs.starts, results_);
    rows_.resize(runs.groups.size());
    for (uint32_t run = 0; run < rows_.size(); ++run) rows_[runs.groups[run]] = run;
  }

  void Write(Indexes /*groups*/, ByteWriter& /*out*/) override { Unshuffled(); }
  void Merge(ByteReader& /*in*/, Indexes /*groups*/, uint32_t /*count*/) override { Unshuffled(); }

  void Finish(Indexes groups, ColumnBatch& out) override {
    const Buffer<uint32_t> rows = Gather(rows_, groups);
    for (const Shape& part : columns_)
      out.Set(part.column, results_.Column(part.column).Take(rows));
  }

 private:
  static void Unshuffled() { Check(false, "a user's state stays in its task"); }

  Shape result_;
  std::vector<Shape> columns_;
  Reduce reduce_;
  ColumnBatch results_;
  Buffer<uint32_t> rows_;  // For each group.
};

// function(accumulators, items) as a tree: a call for each group of each batch, one to merge those
// in each task, and one to merge the tasks' results. An accumulator is never passed along a chain
// of batches, because a reducer that copies it would then take quadratic time.
class MergingAggregate : public Aggregate {
 public:
  MergingAggregate(Context& context, const RangeLoopSpec& call, const Shape& result)
      : context_(context),
        result_(result),
        reduce_(MakeCall(context, call, Call::kItems, call.input)),
        merge_(MakeCall(context, call, Call::kPartials, result)),
        partials_(context.engine(), result) {}

  Shape shape() const override { return result_; }

  void Clear() override {
    partials_.Clear();
    slots_.Clear();
  }

  void Add(ColumnBatch& batch, Grouping& grouping) override {
    const Runs& runs = grouping.runs();
    ColumnBatch items = runs.Arrange(batch);
    const Vector results = reduce_->Run(items, runs.starts);
    partials_.Append(results);
    slots_.Append(runs.groups);
    Inspect(items, runs, results);
  }

  void Write(Indexes groups, ByteWriter& out) override {
    WriteVector(context_, Collapse(groups), out);
  }

  void Merge(ByteReader& in, Indexes groups, uint32_t /*count*/) override {
    partials_.Append(ReadVector(context_, in));
    slots_.Append(groups);
  }

  void Finish(Indexes groups, ColumnBatch& out) override {
    out.Set(result_.column, Collapse(groups));
  }

 protected:
  // Is shown each batch, with a result for each of its runs.
  virtual void Inspect(const ColumnBatch& /*items*/, const Runs& /*runs*/,
                       const Vector& /*results*/) {}

  Vector PartialsOf(uint32_t group) { return partials_.rows().Take(slots_.Find({&group, 1}).rows); }

 private:
  Vector Collapse(Indexes groups) {
    const Runs held = slots_.Find(groups);
    ColumnBatch partials(held.rows.size());
    partials.Set(result_.column, partials_.rows().Take(held.rows));
    return merge_->Run(partials, held.starts);
  }

  const Context& context_;
  Shape result_;
  std::shared_ptr<RangeLoop> reduce_;
  std::shared_ptr<RangeLoop> merge_;
  ColumnStore partials_;
  GroupedSlots slots_;
};

// A script's own reducer, which may not merge as it should.
class ProbedAggregate : public MergingAggregate {
 public:
  ProbedAggregate(Context& context, const RangeLoopSpec& call, const Shape& result,
                  std::shared_ptr<MergeProbe> probe)
      : MergingAggregate(context, call, result),
        callback_(call.callback),
        probe_(std::move(probe)),
        arrays_(MakeCall(context, call, Call::kArray, call.input)) {}

  void Clear() override {
    MergingAggregate::Clear();
    longest_run_ = 0;
  }

  void Write(Indexes groups, ByteWriter& out) override {
    if (std::exchange(longest_run_, 0) > 0) {
      const Vector partials = PartialsOf(largest_group_);
      if (partials.size() > 1 && !probe_->Regroups(partials)) throw RefutedMerge(callback_);
    }
    MergingAggregate::Write(groups, out);
  }

 private:
  void Inspect(const ColumnBatch& items, const Runs& runs, const Vector& results) override {
    for (size_t run = 0; run < runs.groups.size(); ++run) {
      const uint32_t length = runs.starts[run + 1] - runs.starts[run];
      if (length > longest_run_)
        std::tie(longest_run_, largest_group_) = std::pair(length, runs.groups[run]);
    }
    Runs unusual{.starts = {0}};
    for (const uint32_t run : probe_->FindUnusual(results, items.size())) {
      for (uint32_t row = runs.starts[run]; row < runs.starts[run + 1]; ++row)
        unusual.rows.push_back(row);
      unusual.starts.push_back(unusual.rows.size());
    }
    if (unusual.rows.empty()) return;
    ColumnBatch suspects = items.Select(unusual.rows);
    if (!probe_->Passes(arrays_->Run(suspects, unusual.starts))) throw RefutedMerge(callback_);
  }

  uint32_t callback_;
  std::shared_ptr<MergeProbe> probe_;
  std::shared_ptr<RangeLoop> arrays_;
  uint32_t longest_run_ = 0;
  uint32_t largest_group_ = 0;  // The one that had that run.
};

// The runtime's merging reducer for object_merge, whose partial results wrap their value.
class ObjectMergeAggregate : public MergingAggregate {
 public:
  ObjectMergeAggregate(Context& context, const RangeLoopSpec& call, const Shape& result)
      : MergingAggregate(context, call, result),
        items_(call.input),
        value_(context.NewColumn(kScript)),
        unwrap_(context.engine().MakeLoop(
            ElementLoopSpec{.input = result,
                            .steps = {{.kind = Step::Kind::kMap, .accessor = {.path = {"value"}}}},
                            .keep_elements = true})) {}

  Shape shape() const override { return value_; }

  void Add(ColumnBatch& batch, Grouping& grouping) override {
    std::optional<Vector> sums;
    if (items_.is(Shape::Kind::kColumn))
      sums = ObjectLists::Sum(batch.Column(items_.column), grouping.runs());
    if (!sums) return MergingAggregate::Add(batch, grouping);
    ColumnBatch summed(sums->size());
    summed.Set(items_.column, std::move(*sums));
    Grouping groups = Grouping::ByIds(grouping.runs().groups, grouping.count());
    MergingAggregate::Add(summed, groups);
  }

  void Finish(Indexes groups, ColumnBatch& out) override {
    ColumnBatch partials(groups.size());
    MergingAggregate::Finish(groups, partials);
    out.Set(value_.column, unwrap_->Run(partials).elements);
  }

 private:
  Shape items_;
  Shape value_;
  std::shared_ptr<ElementLoop> unwrap_;
};

// Carries every item through the shuffle.
class CollectingAggregate : public WholeGroupAggregate {
 public:
  CollectingAggregate(Context& context, const RangeLoopSpec& call, Shape result)
      : result_(std::move(result)),
        items_(context, call.input),
        reduce_(MakeCall(context, call, Call::kItems, items_.shape())),
        arrays_(MakeCall(context, call, Call::kArray, items_.shape())) {}

  Shape shape() const override { return result_; }

  void Clear() override {
    items_.Clear();
    slots_.Clear();
  }

  void Add(ColumnBatch& batch, Grouping& grouping) override {
    items_.Append(batch);
    slots_.Append(grouping.ids());
  }

  void Weigh(std::span<uint64_t> weights) const override {
    for (const uint32_t group : slots_.owners()) ++weights[group];
  }

  void Write(Indexes groups, ByteWriter& out) override {
    const Runs held = slots_.Find(groups);
    out.Put(held.starts);
    items_.Write(held.rows, out);
  }

  void Merge(ByteReader& in, Indexes groups, uint32_t /*count*/) override {
    slots_.Append(ReadOwners(in, groups));
    items_.Append(in);
  }

  void Finish(Indexes groups, ColumnBatch& out) override {
    out.Set(result_.column, Run(*reduce_, slots_.Find(groups)));
  }

  Vector Items() override {
    return Run(*arrays_, slots_.Find(Sequence(std::ranges::max(slots_.owners()) + 1)));
  }

 private:
  Vector Run(RangeLoop& loop, const Runs& runs) {
    ColumnBatch items(runs.rows.size());
    items_.Put(runs.rows, items);
    return loop.Run(items, runs.starts);
  }

  Shape result_;
  Cargo items_;
  std::shared_ptr<RangeLoop> reduce_;
  std::shared_ptr<RangeLoop> arrays_;
  GroupedSlots slots_;
};

}  // namespace

std::unique_ptr<Aggregate> MakePerUser(std::shared_ptr<CompiledRoutine> routine) {
  const Shape result = routine->shape();
  return std::make_unique<PerUserAggregate>(
      result, std::bind_front(&CompiledRoutine::Run, std::move(routine)));
}

std::unique_ptr<Aggregate> MakePerUser(Context& context, const RangeLoopSpec& call,
                                       const Shape& result) {
  return std::make_unique<PerUserAggregate>(
      result, [loop = MakeCall(context, call, Call::kUser, call.input), column = result.column](
                  ColumnBatch& items, Indexes starts, ColumnBatch& out) {
        out.Set(column, loop->Run(items, starts));
      });
}

std::unique_ptr<Aggregate> MakeMerging(Context& context, const RangeLoopSpec& call,
                                       const Shape& result, std::shared_ptr<MergeProbe> probe) {
  return std::make_unique<ProbedAggregate>(context, call, result, std::move(probe));
}

std::unique_ptr<Aggregate> MakeObjectMerge(Context& context, const RangeLoopSpec& call,
                                           const Shape& result) {
  return std::make_unique<ObjectMergeAggregate>(context, call, result);
}

std::unique_ptr<WholeGroupAggregate> MakeWholeGroup(Context& context, const RangeLoopSpec& call,
                                                    const Shape& result) {
  return std::make_unique<CollectingAggregate>(context, call, result);
}

}  // namespace quern
