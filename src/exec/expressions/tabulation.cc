#include "exec/expressions/tabulation.h"

#include <memory>
#include <optional>

#include "exec/columns/column_store.h"
#include "exec/columns/kernels.h"
#include "exec/columns/periods.h"
#include "exec/columns/tuple_index.h"

namespace quern {
namespace {

class ResultTable {
 public:
  ResultTable(Context& context, std::vector<Dependency> dependencies, Expression pure)
      : dependencies_(std::move(dependencies)),
        pure_(std::move(pure)),
        results_(context.engine(), Shape()) {
    for (const Dependency& dependency : dependencies_) periods_.emplace_back(dependency.grain, 0);
  }

  Vector Evaluate(ColumnBatch& batch) {
    if (abandoned_) return pure_(batch);
    const Buffer<uint32_t> entries = Encode(batch);
    Buffer<uint32_t> firsts;
    const uint32_t known = results_.rows().size();
    const uint32_t count = index_ ? index_->size() : 1;
    for (uint32_t row = 0; known + firsts.size() < count; ++row) {
      if (entries[row] == known + firsts.size()) firsts.push_back(row);
    }
    if (!firsts.empty()) Learn(batch.Select(firsts));
    Vector result = TakeFromTable(results_.rows(), entries);
    rows_ += batch.size();
    if (count > kMaxEntries || (count > kTrialEntries && count > rows_ / 2)) {
      abandoned_ = count > rows_ / 2;
      Clear();
    }
    return result;
  }

 private:
  static constexpr uint32_t kTrialEntries = 1 << 16;
  static constexpr uint32_t kMaxEntries = 1 << 21;

  Buffer<uint32_t> Encode(ColumnBatch& batch) {
    if (dependencies_.empty()) return Buffer<uint32_t>(batch.size(), 0);
    std::vector<Shape> columns;
    std::vector<Vector> coarse(dependencies_.size());
    std::vector<const Vector*> vectors;
    for (const auto& [column, grain] : dependencies_) {
      const Vector* vector = &batch.Column(column.column);
      if (grain != 0 && !vector->numbers.empty()) {
        coarse[vectors.size()] = periods_[vectors.size()].Round(vector->numbers);
        vector = &coarse[vectors.size()];
      }
      vectors.push_back(vector);
      if (!index_) columns.push_back(column);
    }
    if (!index_) index_.emplace(columns, nullptr);
    return index_->Encode(vectors);
  }

  void Learn(ColumnBatch rows) {
    try {
      results_.Append(pure_(rows));
    } catch (...) {
      // The index now has entries that have no result, and another task may follow this one.
      Clear();
      throw;
    }
  }

  void Clear() {
    index_.reset();
    results_.Clear();
    rows_ = 0;
  }

  std::vector<Dependency> dependencies_;
  Expression pure_;
  std::vector<Periods> periods_;  // Used for the dependencies that have a grain.
  std::optional<TupleIndex> index_;
  ColumnStore results_;
  uint64_t rows_ = 0;
  bool abandoned_ = false;
};

}  // namespace

Expression Tabulate(Context& context, std::vector<Dependency> dependencies, Expression pure) {
  return [table = std::make_shared<ResultTable>(context, std::move(dependencies), std::move(pure))](
             ColumnBatch& batch) { return table->Evaluate(batch); };
}

Expression TabulateValues(Context& context, const std::vector<Shape>& columns,
                          std::function<Value(std::span<const Value>)> function) {
  std::vector<Dependency> dependencies;
  dependencies.reserve(columns.size());
  for (const Shape& column : columns) dependencies.push_back({column});
  return Tabulate(context, dependencies,
                  [columns, function = std::move(function)](ColumnBatch& batch) {
                    std::vector<Value> inputs(columns.size());
                    std::vector<Value> results(batch.size());
                    for (uint32_t row = 0; row < batch.size(); ++row) {
                      for (size_t i = 0; i < columns.size(); ++i) {
                        inputs[i] = batch.Column(columns[i].column).At(row);
                      }
                      results[row] = function(inputs);
                    }
                    return Vector::Of(std::move(results));
                  });
}

}  // namespace quern
