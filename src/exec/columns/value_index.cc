#include "exec/columns/value_index.h"

#include <absl/container/flat_hash_map.h>

#include <array>
#include <bit>
#include <utility>

#include "exec/columns/kernels.h"
#include "store/interner.h"

namespace quern {
namespace {

constexpr int kCacheBits = 11;
// A task meets few of a large store's users, and a table of them all would cost more than the task.
constexpr uint32_t kLeastHashedDictionary = 1 << 20;
constexpr uint32_t kEntriesPerLookUp = 16;  // That can be filled in the time of one by hash.

struct CachedNumber {
  uint64_t bits;
  uint32_t id;
};

size_t CacheLine(uint64_t bits) {
  return ((bits ^ (bits >> 32)) * 0x9E3779B97F4A7C15) >> (64 - kCacheBits);
}

}  // namespace

struct ValueIndex::Tables {
  // An unused line holds a number that belongs on another line, so it never matches.
  Tables() { cache[CacheLine(0)].bits = 1; }

  std::array<CachedNumber, 1 << kCacheBits> cache{};
  absl::flat_hash_map<uint64_t, uint32_t> numbers;
  absl::flat_hash_map<uint32_t, uint32_t> codes;  // In place of by_code_, while that is empty.
  uint64_t code_look_ups = 0;
  Interner strings;
  Buffer<uint32_t> string_ids;
  absl::flat_hash_map<Value, uint32_t, Value::Hasher> others;

  // With many strings, each step towards one misses the cache unless it is started early.
  void Prefetch(const Vector& vector, Indexes rows, size_t at) const {
    const auto extra = [&](size_t ahead) -> const Value* {
      const uint32_t code = at + ahead < rows.size() ? vector.codes[rows[at + ahead]] : 0;
      const uint32_t first = vector.first_extra();
      return code < first ? nullptr : &vector.extras->values[code - first];
    };
    __builtin_prefetch(extra(16));
    if (const Value* value = extra(8); value != nullptr && value->is(Value::Kind::kString)) {
      strings.PrefetchSlot(Interner::Hash(value->text()));
    }
  }
};

ValueIndex::ValueIndex(const Dictionary* dictionary, Normalizer normalize)
    : normalize_(normalize), tables_(std::make_unique<Tables>()) {
  values_.dictionary = dictionary;
}

ValueIndex::ValueIndex(ValueIndex&&) noexcept = default;
ValueIndex::~ValueIndex() = default;

Buffer<uint32_t> ValueIndex::Encode(const Vector& vector) {
  const size_t size = vector.size();
  Buffer<uint32_t> result(size);
  uint32_t* const ids = result.data();
  const uint32_t* const codes = vector.codes.data();
  const double* const numbers = vector.numbers.data();
  const CachedNumber* const cache = tables_->cache.data();
  const auto number_at = [&](size_t row) {
    const auto bits = std::bit_cast<uint64_t>(numbers[row]);
    const CachedNumber& line = cache[CacheLine(bits)];
    if (line.bits == bits) [[likely]] {
      return line.id;
    }
    return EncodeNumber(numbers[row]);
  };
  if (vector.codes.empty()) {
    for (size_t row = 0; row < size; ++row) ids[row] = number_at(row);
    return result;
  }
  const bool only_entries =
      vector.dictionary == values_.dictionary && vector.numbers.empty() && !vector.extras;
  if (only_entries && Hashes()) {
    EncodeRuns(vector, ids);
    return result;
  }
  uint32_t* const seen = seen_.For(vector);
  if (LookUp({seen, vector.code_limit()}, vector.codes, ids)) return result;
  const uint32_t entries =
      vector.dictionary == values_.dictionary ? vector.first_extra() - kFirstEntry : 0;
  const Buffer<uint32_t> unknown = FindCode(result, CodeMap::kUnknown);
  if (only_entries && values_.numbers.empty()) {
    // The fixed codes may stand for each other.
    const auto is_fixed = [codes](uint32_t row) { return codes[row] < kFirstEntry; };
    if (std::ranges::none_of(unknown, is_fixed)) {
      EncodeEntries(vector.codes, unknown, seen, ids);
      return result;
    }
  }
  for (size_t at = 0; at < unknown.size(); ++at) {
    const uint32_t row = unknown[at];
    const uint32_t code = codes[row];
    if (code - kFirstEntry < entries) {
      ids[row] = seen[code] = EncodeCode(code);
    } else if (code == kNumberCode) {
      ids[row] = number_at(row);
    } else if (code == kDateCode) {
      ids[row] = EncodeRow(vector, row);
    } else {
      tables_->Prefetch(vector, unknown, at);
      if (seen[code] == CodeMap::kUnknown) seen[code] = EncodeRow(vector, row);
      ids[row] = seen[code];
    }
  }
  return result;
}

bool ValueIndex::Hashes() const {
  const uint32_t entries = values_.first_extra();
  return by_code_.empty() && entries > kLeastHashedDictionary &&
         tables_->code_look_ups < entries / kEntriesPerLookUp;
}

void ValueIndex::FillByCode() {
  by_code_.resize(values_.first_extra(), CodeMap::kUnknown);
  for (const auto [code, id] : std::exchange(tables_->codes, {})) by_code_[code] = id;
}

// A user's rows mostly come together.
void ValueIndex::EncodeRuns(const Vector& vector, uint32_t* ids) {
  constexpr size_t kAhead = 16;
  const Indexes codes = vector.codes;
  for (size_t row = 0; row < codes.size(); ++row) {
    if (row + kAhead < codes.size()) tables_->codes.prefetch(codes[row + kAhead]);
    ids[row] = row > 0 && codes[row] == codes[row - 1] ? ids[row - 1]
               : codes[row] < kFirstEntry              ? EncodeRow(vector, row)
                                                       : EncodeCode(codes[row]);
  }
}

// Whether an entry is new is unpredictable, so this loop has no branch.
void ValueIndex::EncodeEntries(Indexes codes, Indexes rows, uint32_t* seen, uint32_t* ids) {
  if (by_code_.empty()) FillByCode();
  uint32_t count = size();
  values_.codes.resize(count + rows.size());
  uint32_t* const values = values_.codes.data();
  uint32_t* const by_code = by_code_.data();
  for (const uint32_t row : rows) {
    const uint32_t code = values[count] = codes[row];
    const uint32_t known = by_code[code];
    ids[row] = seen[code] = by_code[code] = std::min(known, count);
    count += known == CodeMap::kUnknown ? 1 : 0;
  }
  values_.codes.resize(count);
}

uint32_t ValueIndex::EncodeRow(const Vector& vector, size_t row) {
  const uint32_t code = vector.codes[row];
  if (code < vector.first_extra()) return Encode(vector.At(row));
  const Value& value = vector.extras->values[code - vector.first_extra()];
  if (!value.is(Value::Kind::kJson)) return Encode(value);
  // Stored lists repeat, and finding their text is much cheaper than parsing it.
  if (const auto known = tables_->others.find(value); known != tables_->others.end()) {
    return known->second;
  }
  const uint32_t id = Encode(value);
  tables_->others.emplace(value, id);
  return id;
}

uint32_t ValueIndex::EncodeNumber(double number) {
  const auto bits = std::bit_cast<uint64_t>(number);
  const uint32_t id = Encode(Value::Number(number));
  tables_->cache[CacheLine(bits)] = {bits, id};
  return id;
}

uint32_t ValueIndex::EncodeCode(uint32_t code) {
  if (Hashes()) {
    ++tables_->code_look_ups;
    const auto [place, added] = tables_->codes.try_emplace(code, size());
    return added ? Add(code, 0) : place->second;
  }
  if (by_code_.empty()) FillByCode();
  if (by_code_[code] == CodeMap::kUnknown) by_code_[code] = Add(code, 0);
  return by_code_[code];
}

uint32_t ValueIndex::Encode(const Value& value) {
  const bool changes = normalize_ != nullptr && !value.is(Value::Kind::kString);
  const Value changed = changes ? normalize_(value) : Value();
  const Value& normal = changes ? changed : value;
  if (normal.is(Value::Kind::kNumber)) {
    const auto [place, added] =
        tables_->numbers.try_emplace(std::bit_cast<uint64_t>(normal.number()), size());
    return added ? Add(kNumberCode, normal.number()) : place->second;
  }
  if (normal.kind() <= Value::Kind::kBool) return EncodeCode(Vector::Of({normal}).codes[0]);
  if (normal.is(Value::Kind::kString) && values_.dictionary) {
    if (const auto entry = values_.dictionary->Find(normal.text())) {
      return EncodeCode(kFirstEntry + *entry);
    }
  }
  if (normal.is(Value::Kind::kString) && normal.text().size() <= Interner::kLongestText) {
    const uint32_t entry = tables_->strings.Add(normal.text());
    if (entry < tables_->string_ids.size()) return tables_->string_ids[entry];
    tables_->string_ids.push_back(size());
  } else if (const auto [place, added] = tables_->others.try_emplace(normal, size()); !added) {
    return place->second;
  }
  if (normal.is(Value::Kind::kDate)) return Add(kDateCode, normal.number());
  if (!extras_) values_.extras = extras_ = std::make_shared<Extras>();
  has_nested_ = has_nested_ || normal.nested();
  extras_->values.push_back(normal);
  return Add(values_.code_limit() - 1, 0);
}

inline uint32_t ValueIndex::Add(uint32_t code, double number) {
  if (code == kNumberCode || code == kDateCode || !values_.numbers.empty()) {
    values_.numbers.resize(size(), 0.0);
    values_.numbers.push_back(number);
  }
  values_.codes.push_back(code);
  return size() - 1;
}

}  // namespace quern
