#include "store/packed_array.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <limits>
#include <optional>
#include <ranges>

#include "store/lanes.h"
#include "store/vectorised.h"

namespace quern {
namespace {

constexpr std::array<double, 7> kScales = {1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6};
constexpr int64_t kWidestItem = std::numeric_limits<uint32_t>::max();

size_t BitsOf(Width width) {
  return width == Width::kHalfByte ? 4 : 8 * static_cast<size_t>(width);
}

template <typename Item, typename Get>
Blob AddItems(size_t count, Get get, BlobWriter& out) {
  Buffer<Item> items(count);
  for (size_t i = 0; i < count; ++i) items[i] = get(i);
  return out.Add(BytesOf(items));
}

// Packs `count` whole numbers from `least` to `most`.
template <typename Get>
PackedArray PackRange(size_t count, int64_t least, int64_t most, Get get, BlobWriter& out) {
  const auto item = [&](size_t i) { return get(i) - least; };
  const auto pair = [&](size_t i) {
    return item(2 * i) | item(std::min(2 * i + 1, count - 1)) << 4;
  };
  const int64_t span = most - least;
  if (span == 0) return {Width::kNone, 0, least};
  if (span <= 0xF)
    return {Width::kHalfByte, 0, least, AddItems<uint8_t>((count + 1) / 2, pair, out)};
  if (span <= 0xFF) return {Width::kByte, 0, least, AddItems<uint8_t>(count, item, out)};
  if (span <= 0xFFFF) return {Width::kShort, 0, least, AddItems<uint16_t>(count, item, out)};
  return {Width::kWord, 0, least, AddItems<uint32_t>(count, item, out)};
}

bool IsExact(double number, double scale) {
  const double whole = std::nearbyint(number * scale) + 0.0;  // Adding 0 makes -0 inexact.
  return std::abs(whole) < 0x1p52 &&
         std::bit_cast<uint64_t>(whole / scale) == std::bit_cast<uint64_t>(number);
}

// The fewest decimals that write every number exactly.
std::optional<uint8_t> CommonDecimals(std::span<const double> numbers) {
  for (size_t decimals = 0; decimals < kScales.size(); ++decimals) {
    const auto exact = [&](double number) { return IsExact(number, kScales[decimals]); };
    if (std::ranges::all_of(numbers, exact)) return decimals;
  }
  return {};
}

template <typename Item, typename Use>
[[gnu::always_inline]] inline void ForEachAs(const void* array, const Positions& at, Use use) {
  const Item* items = static_cast<const Item*>(array);
  if (const Indexes list = at.list; !list.empty()) {
    for (size_t i = 0; i < list.size(); ++i) use(i, items[list[i]]);
    return;
  }
  constexpr size_t kLine = 64 / sizeof(Item);
  constexpr size_t kStep = 128;
  items += at.begin;
  const size_t count = at.end - at.begin;
  size_t done = 0;
  for (; done + kStep <= count; done += kStep) {
    for (size_t i = 0; i < kStep; i += kLine) {
      __builtin_prefetch(items + done + i + (kFetchAhead / sizeof(Item)));
    }
    for (size_t i = 0; i < kStep; ++i) use(done + i, items[done + i]);
  }
  for (; done < count; ++done) use(done, items[done]);
}

// Half bytes must be listed.
template <typename Use>
[[gnu::always_inline]] inline void ForEach(Width width, const void* array, const Positions& at,
                                           Use use) {
  if (width == Width::kNone) {
    for (size_t i = 0, count = at.size(); i < count; ++i) use(i, uint8_t{0});
  } else if (width == Width::kHalfByte) {
    const auto* pairs = static_cast<const uint8_t*>(array);
    for (size_t i = 0; const uint32_t row : at.list) {
      use(i++, static_cast<uint8_t>(pairs[row / 2] >> (row % 2 * 4) & 0xF));
    }
  } else if (width == Width::kByte) {
    ForEachAs<uint8_t>(array, at, use);
  } else if (width == Width::kShort) {
    ForEachAs<uint16_t>(array, at, use);
  } else {
    ForEachAs<uint32_t>(array, at, use);
  }
}

QUERN_VECTORISED void WidenCodes(Width width, const void* items, const Positions& at, uint32_t base,
                                 uint32_t* __restrict out) {
  ForEach(width, items, at, [=](size_t i, auto item) { out[i] = base + item; });
}

QUERN_VECTORISED void WidenNumbers(Width width, const void* items, const Positions& at, double base,
                                   double scale, double* __restrict out) {
  if (width == Width::kDouble) {
    ForEachAs<double>(items, at, [=](size_t i, double item) { out[i] = item; });
  } else if (scale == 1) {
    ForEach(width, items, at, [=](size_t i, auto item) { out[i] = base + item; });
  } else {
    ForEach(width, items, at, [=](size_t i, auto item) { out[i] = (base + item) / scale; });
  }
}

QUERN_VECTORISED void MarkItems(Width width, const void* items, const Positions& at, uint32_t least,
                                uint32_t most, uint8_t* __restrict marks) {
  ForEach(width, items, at, [=](size_t i, auto item) {
    using Item = decltype(item);
    marks[i] |= static_cast<Item>(item - least) <= static_cast<Item>(most - least) ? 1 : 0;
  });
}

}  // namespace

PackedArray Pack(std::span<const uint32_t> codes, BlobWriter& out) {
  const auto get = [&](size_t i) { return static_cast<int32_t>(codes[i]); };
  int32_t least = codes.empty() ? 0 : get(0);
  int32_t most = least;
  for (size_t i = 0; i < codes.size(); ++i) {
    least = std::min(least, get(i));
    most = std::max(most, get(i));
  }
  return PackRange(codes.size(), least, most, get, out);
}

PackedArray Pack(std::span<const double> numbers, BlobWriter& out) {
  if (numbers.empty()) return {};
  if (const std::optional<uint8_t> decimals = CommonDecimals(numbers)) {
    const auto whole = [scale = kScales[*decimals]](double number) {
      return static_cast<int64_t>(std::nearbyint(number * scale));
    };
    double least = numbers[0];
    double most = least;
    for (const double number : numbers) {
      least = std::min(least, number);
      most = std::max(most, number);
    }
    if (whole(most) - whole(least) <= kWidestItem) {
      const auto get = [&](size_t i) { return whole(numbers[i]); };
      PackedArray array = PackRange(numbers.size(), whole(least), whole(most), get, out);
      array.decimals = *decimals;
      return array;
    }
  }
  return {Width::kDouble, 0, 0, out.Add(BytesOf(numbers))};
}

const void* PackedReader::Items(const Positions& positions) const {
  if (array_.width == Width::kNone || positions.size() == 0) return nullptr;
  const size_t begin = positions.begin * BitsOf(array_.width) / 8;
  const size_t end = (positions.end * BitsOf(array_.width) + 7) / 8;
  if (begin < verified_begin_ || end > verified_end_) {
    constexpr size_t kPage = BlobReader::kPageSize;
    if (items_ == nullptr) items_ = &files_->Open(array_.items);
    start_ = items_->Read(begin, end - begin).data() - begin;
    verified_begin_ = begin / kPage * kPage;
    verified_end_ = std::min((end + kPage - 1) / kPage * kPage, items_->size());
  }
  return start_;
}

void PackedReader::Prefetch(uint32_t position) const {
  if (start_ != nullptr) __builtin_prefetch(start_ + position * BitsOf(array_.width) / 8);
}

template <typename Use>
void PackedReader::WithItems(const Positions& positions, Use use) const {
  const auto* items = static_cast<const uint8_t*>(Items(positions));
  const bool halves = array_.width == Width::kHalfByte;
  const Width width = halves ? Width::kByte : array_.width;
  const auto size = static_cast<size_t>(width);
  const uint32_t rows = positions.end - positions.begin;
  const bool compress = positions.marks != nullptr && width != Width::kDouble &&
                        CompressingPays(size, positions.size(), rows);
  if (items == nullptr || !(compress || (halves && positions.list.empty()))) {
    return use(array_.width, items, positions);
  }
  Buffer<uint8_t> own;
  if (halves) own = SpreadHalves(items, positions.begin, positions.end);
  items = halves ? own.data() : items + (positions.begin * size);
  if (compress) own = MarkedItems(items, size, {positions.marks, rows}, positions.size());
  use(width, own.data(), Positions{0, positions.size()});
}

void PackedReader::Read(const Positions& positions, uint32_t* out) const {
  WithItems(positions, [&](Width width, const void* items, const Positions& at) {
    WidenCodes(width, items, at, static_cast<uint32_t>(array_.base), out);
  });
}

void PackedReader::Read(const Positions& positions, double* out) const {
  WithItems(positions, [&](Width width, const void* items, const Positions& at) {
    WidenNumbers(width, items, at, static_cast<double>(array_.base), kScales.at(array_.decimals),
                 out);
  });
}

void PackedReader::Mark(const Positions& positions, int64_t least, int64_t most,
                        uint8_t* marks) const {
  least = std::max(least, array_.base);
  most = std::min(most, array_.base + last_item());
  if (least > most) return;
  WithItems(positions, [&](Width width, const void* items, const Positions& at) {
    MarkItems(width, items, at, least - array_.base, most - array_.base, marks);
  });
}

void PackedReader::Mark(const Positions& positions, const NumberRange& range,
                        uint8_t* marks) const {
  if (!bounded()) {
    for (const double number : Read<double>(positions)) *marks++ |= range.Has(number) ? 1 : 0;
    return;
  }
  // Values rise with their items, so the range is one of items too.
  const auto first_failing = [this](auto test) {
    const auto items = std::views::iota(int64_t{0}, last_item() + 1);
    const auto holds = [&](int64_t item) { return test(ValueOf(item)); };
    return array_.base +
           static_cast<int64_t>(std::ranges::partition_point(items, holds) - items.begin());
  };
  const int64_t first = first_failing([&](double value) { return value < range.least; });
  const int64_t end = first_failing([&](double value) { return value <= range.most; });
  if (!range.outside) return Mark(positions, first, end - 1, marks);
  Mark(positions, array_.base, first - 1, marks);
  Mark(positions, end, array_.base + last_item(), marks);
}

int64_t PackedReader::last_item() const { return (int64_t{1} << BitsOf(array_.width)) - 1; }

double PackedReader::ValueOf(int64_t item) const {
  return static_cast<double>(array_.base + item) / kScales.at(array_.decimals);
}

}  // namespace quern
