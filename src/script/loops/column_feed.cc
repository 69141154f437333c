#include "script/loops/column_feed.h"

#include <algorithm>
#include <deque>

#include "base/json.h"
#include "exec/columns/kernels.h"
#include "script/convert.h"
#include "script/script_array.h"

namespace quern {
namespace {

constexpr uint32_t kSmallDictionary = 512;
// The strings of a dictionary up to this size stay in V8 once they are made.
constexpr uint32_t kKeptDictionary = 1 << 17;
// Only user ids make a larger one. A user's rows mostly come together, so it needs no map.
constexpr uint32_t kMappedDictionary = 1 << 21;
constexpr size_t kMaxTable = 1 << 18;
// Dropping strings while they are young spares the garbage collector from moving them.
constexpr uint32_t kMaxPassing = 1 << 12;

}  // namespace

ColumnFeed::ColumnFeed(Scope& scope, const Shape& column, size_t capacity) : column_(column) {
  const bool script = (column.holds & kScript) != 0;
  if (script || (column.holds & kAnything) != kNumbers) {
    codes_.emplace(scope, SharedBuffer::kInt32, capacity);
  }
  if (!script && (column.holds & (kNumbers | kObjects)) != 0) {
    numbers_.emplace(scope, SharedBuffer::kFloat64, capacity);
  }
  if (column.dictionary != nullptr && column.dictionary->size() <= kSmallDictionary) {
    fixed_ += column.dictionary->size();
  }
  v8::LocalVector<v8::Value> table(scope.isolate());
  for (uint32_t code = 0; code < kFirstEntry; ++code) {
    table.push_back(ToJs(scope, Vector().Decode(code <= kTrueCode ? code : 0)));
  }
  for (uint32_t entry = 0; kFirstEntry + entry < fixed_; ++entry) {
    table.push_back(ToJs(scope.isolate(), column.dictionary->Text(entry), /*internalize=*/true));
  }
  table_.Reset(scope.isolate(), NewArray(scope, table));
  table_size_ = fixed_;
}

std::string ColumnFeed::CodeAt(CodeUnit& unit) const {
  return unit.Constant(codes_.value().array(unit.scope())) + "[i]";
}

std::string ColumnFeed::Read(CodeUnit& unit) const {
  std::string number = numbers_ ? unit.Constant(numbers_->array(unit.scope())) + "[i]" : "";
  if (!codes_) return number;
  const std::string code = CodeAt(unit);
  const std::string table = unit.Constant(table_.Get(unit.scope().isolate()));
  if ((column_.holds & kScript) != 0) return fmt::format("{}[0][{}]", table, code);
  std::string text = fmt::format("{}[{}]", table, code);
  if ((column_.holds & kObjects) != 0) {
    text =
        fmt::format("({0} === {1} ? new {2}({3}) : {0} < 0 ? {4}({5}[~{0}]) : {6})", code,
                    +kDateCode, unit.Runtime("Date"), number, unit.Runtime("parse"), table, text);
  }
  if ((column_.holds & kNumbers) == 0) return text;
  // V8's tiers disagree on whether a whole number from the array is an integer. A global that is
  // given one would throw the compiled code away again and again.
  return fmt::format("({0} !== {1} ? {2} : ({3} | 0) === {3} && {3} !== 0 ? {3} | 0 : {3})", code,
                     +kNumberCode, text, number);
}

std::string ColumnFeed::IsTrue(CodeUnit& unit) const {
  return fmt::format("{} === {}", CodeAt(unit), +kTrueCode);
}

std::string ColumnFeed::IsObject(CodeUnit& unit) const {
  return fmt::format("({} === {} || {})", CodeAt(unit), +kDateCode, IsNested(unit));
}

std::string ColumnFeed::Equals(CodeUnit& unit, std::string_view text, bool strict) const {
  // Only `==` can find a number, a boolean or an object equal to a string.
  const int others = kScript | (strict ? 0 : kNumbers | kBooleans | kObjects);
  if ((column_.holds & others) != 0) {
    return fmt::format("{} {} {}", Read(unit), strict ? "===" : "==", Literal(text));
  }
  if (fixed_ == kFirstEntry || (column_.holds & kLooseStrings) != 0) {
    return fmt::format("{} === {}", Read(unit), Literal(text));
  }
  const std::optional<uint32_t> entry = column_.dictionary->Find(text);
  return entry ? fmt::format("{} === {}", CodeAt(unit), kFirstEntry + *entry) : "false";
}

void ColumnFeed::Load(Scope& scope, const Vector& vector) {
  if (numbers_) std::ranges::copy(vector.numbers, numbers_->numbers());
  if (!codes_) return;
  if ((column_.holds & kScript) != 0) {
    scope.Take(table_.Get(scope.isolate())
                   .As<v8::Array>()
                   ->Set(scope.context(), 0, ArrayOf(scope, vector)));
    std::ranges::copy(vector.codes, codes_->codes());
  } else if (vector.codes.empty()) {
    std::fill_n(codes_->codes(), vector.size(), kNumberCode);
  } else if (!vector.extras && vector.code_limit() <= fixed_) {
    std::ranges::copy(vector.codes, codes_->codes());
  } else {
    Translate(scope, vector);
  }
}

void ColumnFeed::Translate(Scope& scope, const Vector& vector) {
  const bool large = vector.first_extra() > kKeptDictionary;
  const bool new_extras =
      vector.extras && std::exchange(extras_id_, vector.extras->id) != vector.extras->id;
  if (table_size_ > std::min(kMaxTable, scope.realm().shared().table_limit) ||
      (passing_ > kMaxPassing && (large || new_extras)) ||
      (all_new_ && table_size_ - fixed_ > kSmallDictionary)) {
    // Clearing the map of a large dictionary would cost more than a batch does.
    places_.Forget(dictionary_codes_);
    dictionary_codes_.clear();
    table_size_ = fixed_;
    passing_ = 0;
  }
  // Finding all the texts before copying any lets their cache misses overlap.
  std::vector<std::string_view> texts;
  std::deque<std::string> printed;
  const auto add = [&](uint32_t code) {
    const uint32_t place = table_size_ + texts.size();
    if (code < vector.first_extra()) {
      if (code < fixed_) return code;
      dictionary_codes_.push_back(code);
      passing_ += large ? 1 : 0;
      __builtin_prefetch(texts.emplace_back(vector.dictionary->Text(code - kFirstEntry)).data());
      return place;
    }
    ++passing_;
    const Value& value = vector.extras->values[code - vector.first_extra()];
    const bool as_text = value.is(Value::Kind::kString) || value.is(Value::Kind::kJson);
    texts.emplace_back(as_text ? value.text() : printed.emplace_back(ToJson(value)));
    return value.nested() ? ~place : place;
  };
  uint32_t* const out = codes_.value().codes();
  all_new_ = false;
  if (vector.first_extra() > kMappedDictionary) {
    const Indexes codes = vector.codes;
    for (size_t row = 0; row < codes.size(); ++row) {
      out[row] = row > 0 && codes[row] == codes[row - 1] ? out[row - 1] : add(codes[row]);
    }
  } else if (uint32_t* const places = places_.For(vector);
             !LookUp({places, vector.code_limit()}, vector.codes, out)) {
    for (const uint32_t row : FindCode({out, vector.size()}, CodeMap::kUnknown)) {
      const uint32_t code = vector.codes[row];
      if (places[code] == CodeMap::kUnknown) places[code] = add(code);
      out[row] = places[code];
    }
  }
  if (texts.empty()) return;
  all_new_ = texts.size() == vector.size();
  v8::LocalVector<v8::Value> fresh(scope.isolate());
  fresh.reserve(texts.size());
  for (const std::string_view text : texts) fresh.push_back(ToJs(scope.isolate(), text));
  scope.Call("extend",
             {table_.Get(scope.isolate()), NewNumber(scope, table_size_), NewArray(scope, fresh)});
  table_size_ += fresh.size();
}

}  // namespace quern
