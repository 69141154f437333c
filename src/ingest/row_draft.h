// What the code for each vendor uses to make a row out of a record.
#pragma once

#include <deque>
#include <initializer_list>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "formats/json_reader.h"
#include "ingest/row_collector.h"

namespace quern {

using FieldNames = std::initializer_list<std::string_view>;

bool HasAll(const Record& record, FieldNames names);
// The first of these fields that has a value, or null.
const Field* FirstValue(std::span<const Field> fields, FieldNames names);

// All that it returns lasts until the next call of Start.
class RowDraft {
 public:
  // `products_column` is what FindProductsColumn gave for the file.
  RowDraft(const ImportOptions& options, RowCollector& rows, std::optional<size_t> products_column)
      : options_(options), rows_(rows), products_column_(products_column) {}

  const ImportOptions& options() const { return options_; }
  RowCollector& rows() const { return rows_; }
  std::optional<size_t> products_column() const { return products_column_; }

  void Start();

  // The members of an object or the items of an array, which may be written as JSON text. Nothing
  // for any other value.
  std::optional<std::span<const Field>> Open(const Field* field);
  std::span<const Field> Members(const Field* field) {
    return Open(field).value_or(std::span<const Field>());
  }
  // The members of the record's `properties` or `$properties`.
  std::optional<std::span<const Field>> PropertiesOf(const Record& record);

  std::vector<Field>& properties() { return properties_; }
  void Add(std::span<const Field> fields);
  // A field whose name is taken gets `prefix` before it.
  void AddBeside(Field field, std::string_view prefix);
  // The same for all fields of a record but some. Objects written as JSON text become objects.
  void AddOthers(const Record& record, FieldNames except, std::string_view prefix);
  Field Json(std::string_view name, std::string json);
  // Makes `key` the $insert_id. One that the sender chose is kept as insert_id.
  void SetKey(const Field* key);

  // An event with the properties so far. --user overrides `user`, and --event-name `name`.
  NewRow Event(const Record& record, const Field* user, std::string_view name, const Field* time,
               TimeKind usual);

 private:
  const ImportOptions& options_;
  RowCollector& rows_;
  const std::optional<size_t> products_column_;
  std::vector<Field> properties_;
  std::deque<JsonRecordParser> parsers_;
  size_t used_parsers_ = 0;
  std::deque<std::string> texts_;
};

}  // namespace quern
