#include "mine/search/projection.h"

#include <algorithm>
#include <cstring>
#include <utility>

namespace quern::mining {

void Occurrences::Reset(ItemRange range, std::span<const Extension> extensions, size_t rows) {
  first_ = range.first;
  size_ = range.size();
  const auto room = [&](size_t index) {
    return std::min<size_t>(extensions[first_ + index].count, rows);
  };
  size_t total = 1;
  for (size_t index = 0; index < size_; ++index) total += room(index);
  MakeRoom(all_, total);
  starts_.resize(size_ + 1);
  starts_[0] = all_.data();
  for (size_t index = 0; index < size_; ++index) starts_[index + 1] = starts_[index] + room(index);
  ends_ = starts_;
}

void Projection::Gather(const Buffer<uint32_t>& words, std::span<const Occurrence> occurrences,
                        bool whole) {
  constexpr size_t kAhead = 12;
  MakeRoom(weights_, occurrences.size());
  MakeRoom(sources_, occurrences.size());
  size_t size = 0;
  uint32_t rows = 0;
  for (size_t i = 0; i < occurrences.size(); ++i) {
    const uint32_t* const next =
        &words[occurrences[std::min(i + kAhead, occurrences.size() - 1)].row];
    __builtin_prefetch(next);
    __builtin_prefetch(next + kStride);
    const Occurrence occurrence = occurrences[i];
    const uint32_t* const row = &words[occurrence.row];
    const uint32_t length = whole ? row[1] * static_cast<uint32_t>(row[1] > 1) : occurrence.before;
    if (size + length + kStride > items_.size()) {
      items_.resize(2 * (size + length + kStride));
      entry_rows_.resize(items_.size());
    }
    uint32_t* const items = &items_[size];
    uint32_t* const entry_rows = &entry_rows_[size];
    size_t done = 0;
    do {
      std::memcpy(items + done, row + BasketRows::kHeader + done, kStride * sizeof(uint32_t));
#pragma GCC unroll 16
      for (size_t lane = 0; lane < kStride; ++lane) entry_rows[done + lane] = rows;
      done += kStride;
    } while (done < length);
    weights_[rows] = row[0];
    sources_[rows] = occurrence;
    size += length;
    rows += length > 0;
  }
  size_ = size;
  rows_ = rows;
}

void Projection::Count(uint32_t end, uint32_t min_count, Buffer<Extension>& out) {
  const Indexes items = this->items();
  const uint32_t* const rows = entry_rows_.data();
  const uint32_t* const weights = weights_.data();
  uint32_t* const counts = counts_.data();
  uint32_t* const touched = touched_.data();
  size_t kept = 0;
  if (end <= 2 * items.size()) {
    for (size_t i = 0; i < items.size(); ++i) counts[items[i]] += weights[rows[i]];
    for (uint32_t item = 0; item < end; ++item) {
      touched[kept] = item;
      kept += counts[item] >= min_count;
    }
  } else {
    // An item is listed at the moment when it becomes frequent.
    for (size_t i = 0; i < items.size(); ++i) {
      const uint32_t item = items[i];
      const uint32_t weight = weights[rows[i]];
      const uint32_t count = counts[item] += weight;
      touched[kept] = item;
      kept += static_cast<size_t>(uint64_t{count} - min_count < weight);
    }
  }
  out.resize(kept);
  for (size_t i = 0; i < kept; ++i) out[i] = {touched[i], counts[touched[i]]};
  if (end <= 4 * items.size()) {
    std::fill_n(counts, end, 0);
  } else {
    for (const uint32_t item : items) counts[item] = 0;
  }
}

void Projection::Keep(std::span<const Extension> kept) {
  uint32_t* const places = places_.data();
  for (uint32_t place = 0; place < kept.size(); ++place) places[kept[place].item] = place + 1;
  MakeRoom(starts_, rows_ + 1);
  uint32_t* const items = items_.data();
  uint32_t* const rows = entry_rows_.data();
  uint32_t* const starts = starts_.data();
  starts[0] = 0;
  size_t size = 0;
  for (size_t i = 0, end = size_; i < end; ++i) {
    const uint32_t place = places[items[i]];
    const uint32_t row = rows[i];
    items[size] = place - 1;
    rows[size] = row;
    size += place != 0;
    starts[row + 1] = size;
  }
  size_ = size;
  for (const Extension extension : kept) places[extension.item] = 0;
}

}  // namespace quern::mining
