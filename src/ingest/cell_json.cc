#include "ingest/cell_json.h"

#include <charconv>

#include "base/datetime.h"
#include "base/json.h"

namespace quern {
namespace {

// A cell of a table may spell a number as JSON does not, such as 2,5 or .5.
bool IsJsonNumber(std::string_view text) {
  const std::string_view body = text.substr(text.starts_with('-') ? 1 : 0);
  return !body.empty() && body[0] != '.' &&
         body.find_first_not_of("0123456789.eE+-") == std::string_view::npos;
}

void AppendField(const Field& field, std::string& out) {
  switch (field.kind) {
    case Field::Kind::kString:
      return AppendJsonString(field.text, out);
    case Field::Kind::kNumber: {
      double spelled = 0;
      std::from_chars(field.text.begin(), field.text.end(), spelled);
      if (!IsJsonNumber(field.text) || spelled != field.number) {
        return AppendJsonNumber(field.number, out);
      }
      [[fallthrough]];
    }
    case Field::Kind::kNested:
      out += field.text;
      return;
    default:
      out += field.nullish() ? "null" : field.is(Field::Kind::kTrue) ? "true" : "false";
  }
}

std::string ListJson(std::span<const Field> fields, bool named) {
  std::string out = named ? "{" : "[";
  for (const Field& field : fields) {
    if (field.is(Field::Kind::kMissing)) continue;
    if (out.size() > 1) out += ',';
    if (named) AppendJsonString(field.name, out);
    AppendField(field, out += named ? ":" : "");
  }
  return out += named ? '}' : ']';
}

}  // namespace

std::string FieldJson(const Field& field) {
  std::string out;
  AppendField(field, out);
  return out;
}

std::string ObjectJson(std::span<const Field> members) { return ListJson(members, true); }
std::string ArrayJson(std::span<const Field> items) { return ListJson(items, false); }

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
