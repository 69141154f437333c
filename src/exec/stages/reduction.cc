#include "exec/stages/reduction.h"

namespace quern {

Shape Reduction::ValueShape() const {
  if (!reducer_list) return reducers[0].aggregate->shape();
  std::vector<Shape> values;
  values.reserve(reducers.size());
  for (const Entry& reducer : reducers) values.push_back(reducer.aggregate->shape());
  return Shape::List(Shape::Kind::kArray, std::move(values));
}

std::vector<Shape> Reduction::NewKeyColumns(Context& context) const {
  // An array in one part can move values into all the others.
  int holds = kStrings;
  for (const KeyColumn& key : keys) {
    if ((key.column.holds & kObjects) != 0) holds = kAnything;
  }
  std::vector<Shape> columns;
  columns.reserve(keys.size());
  for (const KeyColumn& key : keys) {
    columns.push_back(context.NewColumn(holds | key.column.holds, key.column.dictionary));
  }
  return columns;
}

Shape Reduction::RowShape(std::vector<Shape> key_columns) const {
  if (plain_key) return Shape::Object({{"key", key_columns[0]}, {"value", ValueShape()}});
  return Shape::Object(
      {{"key", Shape::List(Shape::Kind::kKey, std::move(key_columns))}, {"value", ValueShape()}});
}

}  // namespace quern
