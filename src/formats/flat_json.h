// A quick reader for the usual line of an export: an object of plain values, and perhaps
// `properties` with more of them, on one line and with no escapes. It takes only valid JSON, and
// leaves all else to JsonRecordParser. It is faster because it finds the quotes of many lines at
// once, and needs nothing else marked.
#pragma once

#include <cstdint>
#include <string_view>

#include "base/buffer.h"
#include "formats/record.h"

namespace quern {

class FlatJsonLines {
 public:
  // TextReader::kPadding readable bytes follow the text.
  explicit FlatJsonLines(std::string_view text) : rest_(text) {}

  bool done() const { return rest_.empty(); }
  // Takes the next line if it is of that kind. The record lasts until the next call.
  const Record* Parse();
  // Takes the next line, with its end, whatever it is.
  std::string_view Skip();

 private:
  void MarkWindow();

  std::string_view rest_;
  // Whole lines at the start of `rest_`, and where in them the quotes, backslashes and control
  // characters are.
  std::string_view window_;
  bool valid_ = false;  // Whether the window is UTF-8.
  Buffer<uint32_t> marks_;
  const uint32_t* next_mark_ = nullptr;
  Record record_;
};

}  // namespace quern
