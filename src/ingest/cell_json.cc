#include "ingest/cell_json.h"

#include "base/datetime.h"
#include "base/json.h"

namespace quern {

std::string FieldJson(const Field& field) {
  if (field.is(Field::Kind::kString)) return ToJson(Value::String(field.text));
  return std::string(field.nullish() ? "null" : field.text);
}

void AppendCellJson(const Cells& cells, size_t cell,
                    const std::function<std::string_view(uint32_t)>& entry, std::string& out) {
  const uint32_t code = cells.codes[cell];
  const std::string_view text = cells.text(cell);
  if (IsEntry(code)) {
    AppendJsonString(entry(code - kFirstEntry), out);
  } else if (code == kDateCode && text.empty()) {
    AppendJsonString(FormatDateTime(static_cast<int64_t>(cells.number(cell))), out);
  } else if (code == kDateCode || code == kLooseCode) {
    AppendJsonString(text, out);
  } else if (!text.empty()) {
    out += text;
  } else if (code == kNumberCode) {
    AppendJsonNumber(cells.number(cell), out);
  } else {
    out += code == kNullCode ? "null" : code == kTrueCode ? "true" : "false";
  }
}

}  // namespace quern
