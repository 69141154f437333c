#pragma once

#include <string_view>
#include <vector>

#include "formats/text_reader.h"

namespace quern {

// Finds the values of a JSON file, of any type: one a line, one after another, or the items of one
// array. Whether each is valid is the parser's affair.
class JsonItems final : public TextCutter {
 public:
  // An array that is alone on the file's only line is a list of records, unless `prefer_lines`.
  JsonItems(std::string_view head, bool prefer_lines);

  bool one_a_line() const { return form_ == Form::kLines; }

  size_t Cut(std::string_view text, bool last) override;

  // Those of the chunk that was cut last.
  const std::vector<std::string_view>& Items(std::string_view chunk);

 private:
  enum class Form : uint8_t { kLines, kSequence, kArray };

  Form form_ = Form::kLines;
  bool in_array_ = false;
  std::vector<std::string_view> items_;
};

// Whether `head` starts with a JSON object or array, as opposed to text such as "[INFO] ready".
bool StartsLikeJson(std::string_view head);

}  // namespace quern
