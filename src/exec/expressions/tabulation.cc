#include "exec/expressions/tabulation.h"

#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <memory>
#include <optional>

#include "exec/columns/column_store.h"
#include "exec/columns/kernels.h"
#include "exec/columns/periods.h"
#include "exec/columns/tuple_index.h"
#include "exec/table_limit.h"

namespace quern {
namespace {

class ResultTable {
 public:
  ResultTable(Context& context, std::vector<Dependency> dependencies, Expression pure)
      : dependencies_(std::move(dependencies)),
        pure_(std::move(pure)),
        results_(context.engine(), Shape()),
        most_entries_(std::min(kMaxEntries, TableLimit(context.environment()))) {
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
    if (count > most_entries_ || (count > kTrialEntries && count > rows_ / 2)) {
      abandoned_ = count > rows_ / 2;
      Clear();
    }
    return result;
  }

 private:
  static constexpr uint32_t kTrialEntries = 1 << 16;
  static constexpr uint64_t kMaxEntries = 1 << 21;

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
  uint64_t most_entries_;
  uint64_t rows_ = 0;
  bool abandoned_ = false;
};

// For one dependency whose values all have lasting codes: a row costs one lookup, from its code to
// the code of its result.
class CodeTable {
 public:
  CodeTable(const Dependency& dependency, Expression pure)
      : dependency_(dependency), periods_(dependency.grain, 0), pure_(std::move(pure)) {}

  // Nothing if the rows have no such codes.
  std::optional<Vector> Evaluate(ColumnBatch& batch) {
    const Vector* input = &batch.Column(dependency_.column.column);
    Vector periods;
    if (dependency_.grain != 0) {
      if (input->numbers.empty()) return {};
      input = &(periods = periods_.Round(input->numbers));
    }
    if (!input->numbers.empty()) return {};
    uint32_t* const known = known_.For(*input);
    Vector result{Buffer<uint32_t>(batch.size())};
    if (!LookUp({known, input->code_limit()}, input->codes, result.codes.data())) {
      const Buffer<uint32_t> rows = FindCode(result.codes, CodeMap::kUnknown);
      Learn(batch, input->codes, rows, known);
      for (const uint32_t row : rows) result.codes[row] = known[input->codes[row]];
    }
    if (!results_->values.empty()) result.extras = results_;
    return result;
  }

 private:
  void Learn(const ColumnBatch& batch, Indexes codes, Indexes rows, uint32_t* known) {
    Buffer<uint32_t> firsts;
    for (const uint32_t row : rows) {
      if (std::exchange(known[codes[row]], 0) == CodeMap::kUnknown) firsts.push_back(row);
    }
    for (const uint32_t row : firsts) known[codes[row]] = CodeMap::kUnknown;
    ColumnBatch sample = batch.Select(firsts);
    const Vector learnt = pure_(sample);
    uint32_t* const own = own_codes_.For(learnt);
    for (size_t i = 0; i < firsts.size(); ++i) {
      const uint32_t code = learnt.code(i);
      if (code < kFirstEntry || own[code] == CodeMap::kUnknown)
        own[code] = code <= kTrueCode ? code : CodeOf(learnt.At(i));
      known[codes[firsts[i]]] = own[code];
    }
  }

  uint32_t CodeOf(const Value& result) {
    const auto [place, added] = codes_.try_emplace(result, kFirstEntry + codes_.size());
    if (added) results_->values.push_back(result);
    return place->second;
  }

  Dependency dependency_;
  Periods periods_;
  Expression pure_;
  CodeMap known_;
  CodeMap own_codes_;  // For those of the function's results.
  std::shared_ptr<Extras> results_ = std::make_shared<Extras>();
  absl::flat_hash_map<Value, uint32_t, Value::Hasher> codes_;
};

}  // namespace

Expression TabulateCodes(Context& context, const std::vector<Dependency>& dependencies,
                         const Expression& pure) {
  Expression general = Tabulate(context, dependencies, pure);
  const int passing = kNumbers | kObjects | kLooseStrings;
  if (dependencies.size() != 1 ||
      (dependencies[0].grain == 0 && (dependencies[0].column.holds & passing) != 0)) {
    return general;
  }
  return [general, table = std::make_shared<CodeTable>(dependencies[0], pure)](ColumnBatch& batch) {
    std::optional<Vector> result = table->Evaluate(batch);
    return result ? std::move(*result) : general(batch);
  };
}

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
