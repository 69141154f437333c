#include "server/row_selection.h"

#include <numeric>
#include <utility>

#include "plan/casts.h"

namespace quern {
namespace {

Vector AllProperties(const Snapshot& snapshot, Table table, const Rows& rows) {
  const std::vector<ColumnInfo>& properties = snapshot.properties(table);
  std::vector<uint32_t> columns(properties.size());
  std::iota(columns.begin(), columns.end(), uint32_t{kFirstProperty});
  std::vector<Value::Object> fields(rows.size());
  const RecordCells records = rows.ReadRecords(columns);
  for (size_t row = 0; row < fields.size(); ++row) {
    for (const RecordCell& cell : records[row]) {
      fields[row].emplace_back(properties[cell.property].name, records.ValueOf(cell));
    }
  }
  std::vector<Value> objects;
  objects.reserve(fields.size());
  for (Value::Object& object : fields) objects.push_back(Value::MakeObject(std::move(object)));
  return Vector::Of(std::move(objects));
}

Vector ReadInput(const Snapshot& snapshot, Table table, const Rows& rows,
                 const SelectorInput& input) {
  std::optional<uint32_t> column;
  switch (input.field) {
    case SelectorInput::Field::kAllProperties:
      return AllProperties(snapshot, table, rows);
    case SelectorInput::Field::kProperty:
      if (const auto index = snapshot.FindProperty(table, input.property)) {
        column = kFirstProperty + *index;
      }
      break;
    case SelectorInput::Field::kTime:
      column = kTimeColumn;
      break;
    case SelectorInput::Field::kDistinctId:
      column = kUserColumn;
      break;
    case SelectorInput::Field::kEventName:
      if (table == Table::kEvents) column = kNameColumn;
      break;
  }
  return column ? rows.Read(*column) : Vector::Constant(Value(), rows.size());
}

}  // namespace

Buffer<uint32_t> MatchingRows(const Snapshot& snapshot, Table table, const Rows& rows,
                              const Selector& selector) {
  std::vector<Vector> columns;
  columns.reserve(selector.inputs.size());
  for (const SelectorInput& input : selector.inputs) {
    columns.push_back(ReadInput(snapshot, table, rows, input));
  }
  Buffer<uint32_t> matching;
  std::vector<Value> values(columns.size());
  for (uint32_t row = 0; row < rows.size(); ++row) {
    for (size_t i = 0; i < columns.size(); ++i) values[i] = columns[i].At(row);
    if (CastToBoolean(EvaluateSelector(selector.root, values))) matching.push_back(row);
  }
  return matching;
}

}  // namespace quern
