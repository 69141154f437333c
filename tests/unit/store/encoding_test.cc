#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "store/indexes.h"
#include "store/packed_array.h"
#include "unit/store/contents.h"

namespace quern {
namespace {

// Packs `values` and reads them back. `width` is set to what each took.
template <typename T>
std::vector<T> RoundTrip(const std::vector<T>& values, Width& width) {
  FakeDisk disk;
  BlobFiles files(disk, kStore);
  BlobWriter out(kDataFileBit, 0, disk.Create(files.Path(kDataFileBit)));
  const PackedArray array = Pack(values, out);
  out.Close();
  width = array.width;
  std::vector<T> read(values.size());
  PackedReader(files, array).Read({0, static_cast<uint32_t>(values.size())}, read.data());
  return read;
}

Width WidthOf(const std::vector<double>& numbers) {
  Width width{};
  EXPECT_EQ(BytesOf(RoundTrip(numbers, width)), BytesOf(numbers));
  return width;
}

TEST(Blob, IsRefusedIfItIsOutOfPlace) {
  FakeDisk disk;
  BlobFiles files(disk, kStore);
  disk.Put(files.Path(kDataFileBit), std::string(64, '\0'));
  const std::string error = ErrorOf(ErrorCode::kCorrupt, [&] { files.Open({kDataFileBit, 2, 8}); });
  EXPECT_NE(error.find("out of place"), std::string::npos);
}

TEST(PackedArray, TakesTheNarrowestWidthThatLosesNothing) {
  EXPECT_EQ(WidthOf({1e15, 1e15}), Width::kNone);
  EXPECT_EQ(WidthOf({3, 18, 4}), Width::kHalfByte);
  EXPECT_EQ(WidthOf({-100, 155}), Width::kByte);
  EXPECT_EQ(WidthOf({0.07, 19.99, 655.42}), Width::kShort);
  EXPECT_EQ(WidthOf({1'709'251'200'000, 1'713'546'167'295}), Width::kWord);
  EXPECT_EQ(WidthOf({1'709'251'200'000, 1'713'546'167'296}), Width::kDouble);
  EXPECT_EQ(WidthOf({0.1 + 0.2}), Width::kDouble);
  EXPECT_EQ(WidthOf({1, -0.0}), Width::kDouble);
}

TEST(PackedArray, GivesBackEveryBit) {
  EXPECT_TRUE(rc::check([](const std::vector<int32_t>& wholes, const std::vector<double>& any,
                           const std::vector<uint32_t>& codes) {
    const double scale = std::pow(10, *rc::gen::inRange(0, 9));
    std::vector<double> decimals(wholes.begin(), wholes.end());
    for (double& number : decimals) number /= scale;
    Width width{};
    RC_ASSERT(BytesOf(RoundTrip(decimals, width)) == BytesOf(decimals));
    RC_ASSERT(BytesOf(RoundTrip(any, width)) == BytesOf(any));
    RC_ASSERT(RoundTrip(codes, width) == codes);
  }));
}

TEST(Blob, VerifiesOnlyThePagesThatAreRead) {
  constexpr size_t kPage = BlobReader::kPageSize;
  FakeDisk disk;
  BlobWriter out(kDataFileBit, 0, nullptr);
  const Blob blob = out.Add(std::string(3 * kPage, 'x'));
  BlobFiles files(disk, kStore);
  disk.Put(files.Path(kDataFileBit), std::string(out.kept()).replace(kPage + 5, 1, "y"));
  const BlobReader& reader = files.Open(blob);
  EXPECT_EQ(reader.Read(kPage - 2, 2), "xx");
  EXPECT_EQ(reader.Read(2 * kPage, 1), "x");
  EXPECT_THROW(reader.Read(kPage - 2, 3), Error);
  EXPECT_THROW(reader.Read(3 * kPage - 1, 2), Error);
}

TEST(Indexes, IntersectAgreesWithTheStandardLibrary) {
  EXPECT_TRUE(rc::check([](const std::set<uint8_t>& a, const std::set<uint8_t>& b) {
    Buffer<uint32_t> left(a.begin(), a.end());
    const Buffer<uint32_t> right(b.begin(), b.end());
    left.resize(left.size() / *rc::gen::element(1, 20));
    Buffer<uint32_t> common;
    std::ranges::set_intersection(left, right, std::back_inserter(common));
    const Matches matches = Intersect(left, right);
    RC_ASSERT(Pick(left, matches.left) == common && Pick(right, matches.right) == common);
  }));
}

}  // namespace
}  // namespace quern
