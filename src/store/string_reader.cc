#include "store/string_reader.h"

#include <algorithm>
#include <array>
#include <cstring>

#include "base/error.h"

namespace quern {

StringReader::ListReader::ListReader(BlobFiles& files, const BlobList& list) : files_(&files) {
  uint64_t start = 0;
  for (const Blob& blob : list) parts_.push_back({std::exchange(start, start + blob.size), blob});
}

inline std::string_view StringReader::ListReader::Read(uint64_t offset, uint64_t size) const {
  if (size == 0) return "";
  // There are few parts, and the first is the largest.
  const Part* part = parts_.data();
  while (part != &parts_.back() && part[1].start <= offset) ++part;
  if (part->reader == nullptr) part->reader = &files_->Open(part->blob);
  return part->reader->Read(offset - part->start, size);
}

inline uint64_t StringReader::End(uint32_t entry) const {
  uint64_t end = 0;
  std::memcpy(&end, ends_.Read(entry * sizeof end, sizeof end).data(), sizeof end);
  return end;
}

std::string_view StringReader::operator[](uint32_t entry) const {
  Check(entry < size_, "a code is in its dictionary");
  const uint64_t begin = entry == 0 ? 0 : End(entry - 1);
  return bytes_.Read(begin, End(entry) - begin);
}

void StringReader::Extend(Interner& index) const {
  std::array<std::pair<std::string_view, uint32_t>, 32> ahead;
  for (uint32_t first = index.size(); first < size_; first += ahead.size()) {
    const uint32_t count = std::min<uint32_t>(ahead.size(), size_ - first);
    for (uint32_t i = 0; i < count; ++i) {
      const std::string_view text = (*this)[first + i];
      ahead[i] = {text, Interner::Hash(text)};
      index.PrefetchSlot(ahead[i].second);
    }
    for (uint32_t i = 0; i < count; ++i) index.Add(ahead[i].first, ahead[i].second);
  }
}

}  // namespace quern
