#include "exec/columns/tuple_index.h"

#include <gtest/gtest.h>

#include <map>
#include <numeric>
#include <random>
#include <ranges>

#include "exec/columns/ordering.h"

namespace quern {
namespace {

// Sorted strings, whose texts nothing here needs.
class ManyStrings final : public Dictionary {
 public:
  explicit ManyStrings(uint32_t size) : Dictionary(0, size, /*sorted=*/true) {}
  std::string_view Text(uint32_t /*entry*/) const override { return ""; }
  std::optional<uint32_t> Find(std::string_view /*text*/) const override { return {}; }
};

Vector RandomCodes(const Dictionary& dictionary, uint32_t spread, std::mt19937& random) {
  Vector vector = {.dictionary = &dictionary};
  while (vector.codes.size() < 8000) {
    const uint32_t code =
        random() % 50 == 0 ? uint32_t{kNullCode} : kFirstEntry + random() % spread;
    vector.codes.insert(vector.codes.end(), 1 + random() % 2, code);
  }
  vector.codes.resize(8000);
  return vector;
}

// Query files have too few users to leave the small tables.
TEST(TupleIndex, NumbersAndOrdersThePairsOfLargeDictionaries) {
  const ManyStrings few(100);
  const ManyStrings many((1 << 20) + 1);
  for (const auto& [first, second] : {std::pair(&few, &many), {&many, &few}, {&many, &many}}) {
    std::mt19937 random(1);
    std::vector<Shape> columns(2);
    columns[0].dictionary = first;
    columns[1].dictionary = second;
    TupleIndex index(columns, nullptr);
    std::map<std::pair<uint32_t, uint32_t>, uint32_t> expected;
    for (int batch = 0; batch < 16; ++batch) {
      const Vector a = RandomCodes(*first, std::min(first->size(), 60'000U), random);
      const Vector b = RandomCodes(*second, std::min(second->size(), 60'000U), random);
      const Buffer<uint32_t> ids = index.Encode(std::array{&a, &b});
      for (size_t row = 0; row < ids.size(); ++row) {
        const auto known = expected.try_emplace({a.codes[row], b.codes[row]}, expected.size());
        ASSERT_EQ(ids[row], known.first->second);
      }
    }
    Buffer<uint32_t> all(index.size());
    std::iota(all.begin(), all.end(), 0);
    const Buffer<uint32_t> order = SortRows(index.Decode(all), /*descending=*/false);
    EXPECT_TRUE(std::ranges::equal(order, expected | std::views::values));
  }
}

}  // namespace
}  // namespace quern
