#include "exec/columns/ordering.h"

#include <hwy/contrib/sort/vqsort.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>
#include <ranges>
#include <utility>

#include "base/error.h"
#include "base/json.h"
#include "base/text.h"
#include "exec/columns/column_batch.h"
#include "store/indexes.h"

namespace quern {
namespace {

// Numbers rank between the fixed codes and this, where strings and arrays start.
constexpr uint64_t kFirstTextRank = 0xFFF1'0000'0000'0000;

uint64_t NumberRank(double number) {
  if (std::isnan(number)) return kNullCode;
  const auto bits = std::bit_cast<uint64_t>(number + 0.0);  // The sum turns -0 into 0.
  return (bits >> 63) != 0 ? ~bits : bits | uint64_t{1} << 63;
}

uint64_t ScalarRank(const Vector& vector, size_t row) {
  const uint32_t code = vector.code(row);
  return code >= kNumberCode ? NumberRank(vector.numbers[row])
                             : std::max<uint32_t>(code, kNullCode);
}

void AppendOrdered(const Value& value, std::string& out) {
  constexpr char kEnd = 0, kScalar = 2, kString = 3, kArray = 4;
  const auto append = [&out](uint64_t number, int bytes) {
    while (bytes-- > 0) out += static_cast<char>(number >> (8 * bytes));
  };
  if (value.is(Value::Kind::kJson)) {
    AppendOrdered(value.Parsed(), out);
  } else if (value.is(Value::Kind::kObject)) {
    throw Error(ErrorCode::kScript, "cannot sort by the object {:.200}; sort by one of its fields",
                ToJson(value));
  } else if (value.is(Value::Kind::kArray)) {
    out += kArray;
    for (const Value& item : value.items()) AppendOrdered(item, out);
    out += kEnd;
  } else if (value.is(Value::Kind::kString)) {
    out += kString;
    // Most units take one byte, which is above kEnd and below the first byte of all others.
    for (const char16_t unit : ToUtf16(value.text())) {
      append(unit < 0x7F ? unit + 1 : 0x80'0000 | unit, unit < 0x7F ? 1 : 3);
    }
    out += kEnd;
  } else {
    out += kScalar;
    append(ScalarRank(Vector::Of({value}), 0), 8);
  }
}

// Sorts `order`, whose texts agree before `offset`, by eight bytes at a time as numbers.
void SortByBytes(std::span<const std::string_view> texts, std::span<uint32_t> order,
                 size_t offset) {
  if (order.size() < 32 || offset >= 256) {
    std::ranges::sort(order, {}, [&](uint32_t i) { return texts[i]; });
    return;
  }
  Buffer<hwy::uint128_t> pairs(order.size());
  for (size_t i = 0; i < order.size(); ++i) {
    uint64_t bytes = 0;
    const std::string_view text = texts[order[i]];
    text.copy(reinterpret_cast<char*>(&bytes), sizeof bytes, std::min(offset, text.size()));
    pairs[i] = {.lo = order[i], .hi = __builtin_bswap64(bytes)};
  }
  hwy::VQSort(pairs.data(), pairs.size(), hwy::SortAscending());
  for (size_t i = 0, first = 0; i < order.size(); ++i) {
    order[i] = pairs[i].lo;
    if (i + 1 < order.size() && pairs[i + 1].hi == pairs[i].hi) continue;
    if (i > first) SortByBytes(texts, order.subspan(first, i + 1 - first), offset + 8);
    first = i + 1;
  }
}

// The rank of each of the distinct, ascending `codes`, which are all of strings or nested values.
Buffer<uint32_t> RankEntries(const Vector& vector, Indexes codes) {
  if (!vector.extras && vector.dictionary->sorted()) return Sequence(codes.size());
  const bool nested = HasNested(vector);
  std::vector<std::string> encoded(nested ? codes.size() : 0);
  std::vector<std::string_view> texts(codes.size());
  for (size_t i = 0; i < codes.size(); ++i) {
    if (nested) {
      texts[i] = encoded[i] = OrderedBytes(vector.Decode(codes[i]), false);
    } else if (codes[i] < vector.first_extra()) {
      texts[i] = vector.dictionary->Text(codes[i] - kFirstEntry);
    } else {
      texts[i] = vector.extras->values[codes[i] - vector.first_extra()].text();
    }
  }
  // Plain bytes order like UTF-16 unless a character is U+D000 or above.
  uint8_t highest = 0;
  for (const std::string_view text : texts) {
    for (const char byte : text) highest = std::max<uint8_t>(highest, byte);
  }
  Buffer<uint32_t> order = Sequence(codes.size());
  if (nested || highest < 0xED) {
    SortByBytes(texts, order, 0);
  } else {
    std::ranges::sort(order,
                      [&](uint32_t a, uint32_t b) { return CompareUtf16(texts[a], texts[b]) < 0; });
  }
  Buffer<uint32_t> ranks(codes.size());
  for (size_t i = 0; i < order.size(); ++i) {
    const bool repeat = i > 0 && texts[order[i]] == texts[order[i - 1]];
    ranks[order[i]] = repeat ? ranks[order[i - 1]] : i;
  }
  return ranks;
}

// A number for each row that orders as its value does.
struct Ranks {
  Buffer<uint64_t> of_row;
  int bits;
};

// Returns the distinct codes of strings and nested values, ascending, and sets `places` for each
// row that has one.
Buffer<uint32_t> DistinctEntries(const Vector& vector, Buffer<uint64_t>& places) {
  const Indexes rows = vector.codes;
  Buffer<uint32_t> codes;
  if (vector.code_limit() / 4 <= rows.size()) {
    Buffer<uint32_t> table(vector.code_limit(), 0);
    for (const uint32_t code : rows) table[code] = 1;
    for (uint32_t code = kFirstEntry; code < table.size(); ++code) {
      if (std::exchange(table[code], codes.size()) != 0) codes.push_back(code);
    }
    for (size_t row = 0; row < rows.size(); ++row) places[row] = table[rows[row]];
    return codes;
  }
  Buffer<uint64_t> entries;  // Each is a code and a row.
  for (size_t row = 0; row < rows.size(); ++row) {
    if (rows[row] >= kFirstEntry) entries.push_back(uint64_t{rows[row]} << 32 | row);
  }
  hwy::VQSort(entries.data(), entries.size(), hwy::SortAscending());
  for (const uint64_t entry : entries) {
    if (codes.empty() || codes.back() != entry >> 32) codes.push_back(entry >> 32);
    places[static_cast<uint32_t>(entry)] = codes.size() - 1;
  }
  return codes;
}

Ranks Rank(const Vector& vector) {
  Buffer<uint64_t> ranks(vector.size());
  const Buffer<uint32_t> codes = DistinctEntries(vector, ranks);
  const Buffer<uint32_t> code_ranks = codes.empty() ? codes : RankEntries(vector, codes);
  const uint64_t first_text = vector.numbers.empty() ? uint64_t{kFirstEntry} : kFirstTextRank;
  for (size_t row = 0; row < ranks.size(); ++row) {
    ranks[row] = vector.code(row) < kFirstEntry ? ScalarRank(vector, row)
                                                : first_text + code_ranks[ranks[row]];
  }
  return {std::move(ranks), std::bit_width(first_text + codes.size())};
}

}  // namespace

Buffer<uint32_t> SortRows(std::span<const Vector> keys, bool descending) {
  // From the last key to the first. Keys that fit in one number need only one sort.
  std::vector<Ranks> passes;
  for (const Vector& key : keys | std::views::reverse) {
    Ranks ranks = Rank(key);
    if (passes.empty() || passes.back().bits + ranks.bits > 64) {
      passes.push_back(std::move(ranks));
      continue;
    }
    auto& [joined, bits] = passes.back();
    for (size_t row = 0; row < joined.size(); ++row) joined[row] |= ranks.of_row[row] << bits;
    bits += ranks.bits;
  }
  Buffer<uint32_t> rows = Sequence(keys[0].size());
  Buffer<hwy::uint128_t> pairs(rows.size());
  for (const auto& [ranks, bits] : passes) {
    // The position in the low half makes the sort stable.
    for (uint64_t i = 0; i < rows.size(); ++i) {
      pairs[i] = {.lo = i << 32 | rows[i], .hi = descending ? ~ranks[rows[i]] : ranks[rows[i]]};
    }
    hwy::VQSort(pairs.data(), pairs.size(), hwy::SortAscending());
    for (size_t i = 0; i < rows.size(); ++i) rows[i] = static_cast<uint32_t>(pairs[i].lo);
  }
  return rows;
}

std::string OrderedBytes(const Value& value, bool descending) {
  std::string bytes;
  AppendOrdered(value, bytes);
  if (descending) {
    for (char& byte : bytes) byte = static_cast<char>(~byte);
  }
  return bytes;
}

}  // namespace quern
