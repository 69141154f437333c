#include "exec/expressions/skipped_text.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "base/json.h"
#include "plan/casts.h"

namespace quern {
namespace {

// The text of the first row that has a digit in it, or else empty.
std::string_view FindDigits(const Vector& vector) {
  if (vector.code_limit() == kFirstEntry) return {};
  uint32_t greatest = 0;
  for (const uint32_t code : vector.codes) greatest = std::max(greatest, code);
  if (greatest < kFirstEntry) return {};
  const uint32_t first_extra = vector.first_extra();
  for (uint32_t last = 0; const uint32_t code : vector.codes) {
    if (code < kFirstEntry || std::exchange(last, code) == code) continue;
    std::string_view text;
    if (code < first_extra) {
      text = vector.dictionary->Text(code - kFirstEntry);
    } else if (const Value& extra = vector.extras->values[code - first_extra];
               extra.is(Value::Kind::kString)) {
      text = extra.text();
    }
    if (std::ranges::any_of(text, [](char c) { return c >= '0' && c <= '9'; })) return text;
  }
  return {};
}

}  // namespace

// Every task must give the same words, for the note to be printed once. So it quotes no value.
Transform NoteSkippedText(const Context& context, std::string_view reducer,
                          const Accessor& accessor, const Shape& column) {
  const std::string path = ToJson(Value::String(fmt::format("{}", fmt::join(accessor.path, "."))));
  const std::string start =
      fmt::format("{}({}) skipped ", reducer, accessor.path.empty() ? "…" : path);
  const std::string numeral =
      fmt::format("{}numbers that are written as text. To include them, use mixpanel.to_number({})",
                  start, accessor.path.empty() ? "…" : path);
  const std::string other = start +
                            "text with digits in it, as in \"10%\" or \"€4\". To include it, give "
                            "the reducer a function that makes a number of it";
  return [=, &notes = context.environment().notes, id = column.column](ColumnBatch& batch) {
    if (std::ranges::count(notes, numeral) + std::ranges::count(notes, other) > 0) return;
    const std::string_view text = FindDigits(batch.Column(id));
    if (!text.empty())
      notes.push_back(CastToNumber(Value::String(text)).nullish() ? other : numeral);
  };
}

}  // namespace quern
