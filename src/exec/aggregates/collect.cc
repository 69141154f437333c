// An array of a group's values.

#include "base/json.h"
#include "exec/aggregates/aggregate.h"
#include "exec/columns/column_store.h"
#include "exec/columns/script_order.h"

namespace quern {
namespace {

class CollectAggregate : public Aggregate {
 public:
  CollectAggregate(Context& context, const Shape& input)
      : context_(context),
        input_(input.column),
        output_(context.NewColumn(kAnything | kVaried)),
        values_(context.engine(), input) {}

  Shape shape() const override { return output_; }

  void Clear() override {
    values_.Clear();
    slots_.Clear();
  }

  void Add(ColumnBatch& batch, Grouping& grouping) override {
    const Vector& values = batch.Column(input_);
    Buffer<uint32_t> rows;
    for (uint32_t row = 0; row < batch.size(); ++row) {
      if (values.code(row) != kUndefinedCode) rows.push_back(row);
    }
    values_.Append(values.Take(rows));
    const Indexes ids = grouping.ids();
    for (uint32_t& row : rows) row = ids[row];
    slots_.Append(rows);
  }

  void Weigh(std::span<uint64_t> weights) const override {
    for (const uint32_t group : slots_.owners()) ++weights[group];
  }

  void Write(Indexes groups, ByteWriter& out) override {
    const Runs held = slots_.Find(groups);
    out.Put(held.starts);
    WriteVector(context_, values_.rows().Take(held.rows), out);
  }

  void Merge(ByteReader& in, Indexes groups, uint32_t /*count*/) override {
    slots_.Append(ReadOwners(in, groups));
    values_.Append(ReadVector(context_, in));
  }

  void Finish(Indexes groups, ColumnBatch& out) override {
    const Runs held = slots_.Find(groups);
    std::vector<Value> arrays;
    arrays.reserve(groups.size());
    for (size_t run = 0; run < groups.size(); ++run) {
      Value::Array items;
      items.reserve(held.starts[run + 1] - held.starts[run]);
      for (uint32_t i = held.starts[run]; i < held.starts[run + 1]; ++i) {
        Value& item = items.emplace_back(values_.rows().At(held.rows[i]));
        if (item.is(Value::Kind::kJson)) item = Value::Json(ToJson(InScriptOrder(item.Parsed())));
      }
      arrays.push_back(Value::MakeArray(std::move(items)));
    }
    out.Set(output_.column, Vector::Of(std::move(arrays)));
  }

 private:
  const Context& context_;
  const uint32_t input_;
  const Shape output_;
  ColumnStore values_;
  GroupedSlots slots_;
};

}  // namespace

std::unique_ptr<Aggregate> MakeCollect(Context& context, const Shape& input) {
  return std::make_unique<CollectAggregate>(context, input);
}

}  // namespace quern
