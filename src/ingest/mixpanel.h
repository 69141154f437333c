// The shapes in which Mixpanel gives data: raw exports, pipelines, JQL results and profile pages.
#pragma once

#include <memory>
#include <vector>

#include "formats/json_reader.h"
#include "ingest/row_collector.h"

namespace quern {

// Copies the properties that are not an event's time, id or token.
void CopyEventProperties(std::span<const Field> all, std::vector<Field>& out);

class MixpanelReader {
 public:
  explicit MixpanelReader(RowCollector& rows) : rows_(rows) {}

  // Returns false if the record has none of those shapes. Throws kBadInput.
  bool Read(const Record& record);

 private:
  bool ReadProfile(const Record& record);
  void ReadPage(std::string_view results);
  // The record's properties, which pipelines may write as JSON text. Null if it has none.
  const std::vector<Field>* PropertiesOf(const Record& record);
  void ReadEvent(const Record& record, std::span<const Field> properties, const Field& name);

  RowCollector& rows_;
  JsonRecordParser page_parser_;
  JsonRecordParser text_parser_;
  std::vector<Field> properties_;
};

}  // namespace quern
