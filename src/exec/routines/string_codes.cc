#include "exec/routines/string_codes.h"

#include <algorithm>

#include "base/text.h"
#include "exec/columns/kernels.h"

namespace quern {

bool StringCodes::has_inherited_name() const {
  return std::ranges::any_of(codes_, [](const auto& entry) { return IsInherited(entry.first); });
}

uint32_t StringCodes::Of(const Value& value) {
  if (!value.is(Value::Kind::kString)) return Vector::Of({value}).codes[0];
  const auto [place, added] = codes_.try_emplace(value.text());
  if (!added) return place->second;
  const auto entry = dictionary_ != nullptr ? dictionary_->Find(value.text()) : std::nullopt;
  if (entry) return place->second = kFirstEntry + *entry;
  place->second = Vector{.dictionary = dictionary_, .extras = extras_}.code_limit();
  extras_->values.push_back(value);
  return place->second;
}

void StringCodes::Translate(const Vector& column, uint32_t* out) {
  if (column.codes.empty()) {
    std::fill_n(out, column.size(), kNumberCode);
  } else if (column.dictionary == dictionary_ || column.code_limit() == kFirstEntry) {
    std::ranges::copy(column.codes, out);
  } else if (uint32_t* const known = translations_[column.dictionary].For(column);
             !LookUp({known, column.code_limit()}, column.codes, out)) {
    for (const uint32_t row : FindCode({out, column.size()}, CodeMap::kUnknown)) {
      const uint32_t code = column.codes[row];
      if (known[code] == CodeMap::kUnknown)
        known[code] = code < kFirstEntry ? code : Of(column.Decode(code));
      out[row] = known[code];
    }
  }
}

void StringCodes::Lend(Vector& vector) const {
  vector.dictionary = dictionary_;
  if (!extras_->values.empty()) vector.extras = extras_;
}

}  // namespace quern
