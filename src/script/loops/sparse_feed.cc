#include "script/loops/sparse_feed.h"

#include <algorithm>

#include "exec/aggregates/grouping.h"
#include "script/convert.h"

namespace quern {

SparseFeed::SparseFeed(Scope& scope, Buffer<uint32_t> columns,
                       const std::vector<std::string_view>& names)
    : columns_(std::move(columns)), current_(scope.isolate(), v8::Array::New(scope.isolate(), 3)) {
  v8::LocalVector<v8::Value> texts(scope.isolate());
  for (const std::string_view name : names) {
    texts.push_back(ToJs(scope.isolate(), name, /*internalize=*/true));
  }
  names_.Reset(scope.isolate(), NewArray(scope, texts));
}

std::string SparseFeed::Assign(CodeUnit& unit) const {
  v8::Isolate* const isolate = unit.scope().isolate();
  // V8 would make a hidden class for each combination of properties, which costs microseconds.
  // Deleting a property turns the object into a hash table first.
  return fmt::format(
      "if ({0}[0][i] < {0}[0][i + 1]) {{ this[{3}] = 0; delete this[{3}]; }}\n"
      "for (let j = {0}[0][i], end = {0}[0][i + 1]; j < end; j++) {{\n"
      "  const name = {1}[{0}[1][j]];\n"
      "  if (name === '__proto__') {2}(this, name, {0}[2][j]); else this[name] = {0}[2][j];\n"
      "}}\n",
      unit.Constant(current_.Get(isolate)), unit.Constant(names_.Get(isolate)),
      unit.Runtime("define"), unit.Constant(v8::Symbol::New(isolate)));
}

void SparseFeed::Load(Scope& scope, const ColumnBatch& batch) {
  Buffer<uint32_t> rows;
  Buffer<uint32_t> names;
  v8::LocalVector<v8::Value> values(scope.isolate());
  for (const SparseColumn& column : batch.ReadSparse(columns_)) {
    rows.insert(rows.end(), column.rows.begin(), column.rows.end());
    names.resize(rows.size(),
                 static_cast<uint32_t>(std::ranges::lower_bound(columns_, column.column) -
                                       columns_.begin()));
    for (size_t i = 0; i < column.rows.size(); ++i) {
      const Vector& cells = column.values;
      const uint32_t code = cells.code(i);
      const bool entry = code >= kFirstEntry && code < cells.first_extra();
      values.push_back(
          entry ? ToJs(scope.isolate(), cells.dictionary->Text(code - kFirstEntry)).As<v8::Value>()
                : ToJs(scope, cells.At(i)));
    }
  }
  Buffer<uint32_t> order;
  const Buffer<uint32_t> starts = SortByKey(rows, batch.size(), order);
  v8::LocalVector<v8::Value> by_row(scope.isolate());
  by_row.reserve(order.size());
  for (const uint32_t entry : order) by_row.push_back(values[entry]);

  const v8::Local<v8::Array> current = current_.Get(scope.isolate());
  scope.Take(current->Set(scope.context(), 0, NewIndexes(scope, starts)));
  scope.Take(current->Set(scope.context(), 1, NewIndexes(scope, Gather(names, order))));
  scope.Take(current->Set(scope.context(), 2, NewArray(scope, by_row)));
}

}  // namespace quern
