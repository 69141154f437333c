#include "formats/json_cell.h"

#include <simdjson.h>

#include "formats/text_reader.h"

namespace quern {

struct JsonCell::State {
  simdjson::dom::parser parser;
  std::string compact;
};

JsonCell::JsonCell() = default;
JsonCell::JsonCell(JsonCell&&) noexcept = default;
JsonCell::~JsonCell() = default;

void JsonCell::Type(Field& field) {
  if (!state_) state_ = std::make_unique<State>();
  std::string& compact = state_->compact;
  const std::string_view text = Trim(field.text);
  simdjson::dom::element value;
  if (state_->parser.parse(text.data(), text.size()).get(value) != simdjson::SUCCESS) return;
  field.text = text;
  if (value.is_object() || value.is_array()) {
    compact.resize(text.size() + TextReader::kPadding);
    size_t size = 0;
    if (simdjson::minify(text.data(), text.size(), compact.data(), size)) return;
    field.kind = Field::Kind::kNested;
    field.text = {compact.data(), size};
  } else if (value.is_string()) {
    field.text = value.get_string().value_unsafe();
  } else if (value.is_number()) {
    field.kind = Field::Kind::kNumber;
    field.number = value.get_double().value_unsafe();
  } else {
    field.kind = value.is_null()  ? Field::Kind::kNull
                 : text == "true" ? Field::Kind::kTrue
                                  : Field::Kind::kFalse;
  }
}

}  // namespace quern
