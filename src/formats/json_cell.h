#pragma once

#include <memory>

#include "formats/record.h"

namespace quern {

// Recognises the JSON that one column of a table holds as text.
class JsonCell {
 public:
  JsonCell();
  JsonCell(JsonCell&&) noexcept;
  ~JsonCell();

  // Makes a string field the value that it spells, if it is valid JSON. The new text lasts until
  // the next call.
  void Type(Field& field);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace quern
