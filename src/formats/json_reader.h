// JSON objects: one a line, in an array, or one after another.
#pragma once

#include <functional>
#include <memory>
#include <string_view>

#include "formats/text_reader.h"

namespace quern {

// Null unless `head` starts like JSON.
std::unique_ptr<TextFormat> DetectJson(std::string_view head);

// Calls `use` with the text of each item of an array, or of each of several objects. Text that
// starts no object is an item up to the end of its line. Returns false if a bracket is left open.
bool ForEachJsonItem(std::string_view text, const std::function<void(std::string_view)>& use);

class JsonRecordParser {
 public:
  JsonRecordParser();
  ~JsonRecordParser();

  // The record lasts until the next call, and no longer than `object`. Throws kBadInput.
  const Record& Parse(std::string_view object);
  // The same without a copy, for when TextReader::kPadding readable bytes follow the text.
  const Record& ParsePadded(std::string_view object);
  // All members of an object, whatever their names, or the items of an array.
  const std::vector<Field>& ParseMembers(std::string_view json);

 private:
  class State;

  std::string_view Pad(std::string_view text);

  std::unique_ptr<State> state_;
  std::string copy_;
};

// Throws kBadInput if `line` is a notice that Mixpanel sends in place of the rest of an export.
void RejectExportNotice(std::string_view line);

}  // namespace quern
