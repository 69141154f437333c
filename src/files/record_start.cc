// A line end in the middle of a CSV file either ends a row or is inside quotes. Reading on from it
// under both guesses soon leads to the same row ends, because a quote that opens a cell under one
// guess is an ordinary character under the other. With no quotes nearby, the limit on a record's
// length rules out the second guess. Failing both, the file is read from its start.
#include "files/record_start.h"

#include <algorithm>
#include <cstring>
#include <optional>

#include "files/file_range.h"

namespace quern {
namespace {

constexpr uint64_t kWindow = 64 << 10;

bool HasQuote(const InputFile& file, uint64_t begin, uint64_t end) {
  FileRange range(file, begin, end);
  Buffer<char> block(4 * kWindow);
  while (const size_t size = range.Read(block.data(), block.size())) {
    if (std::string_view(block.data(), size).find('"') != std::string_view::npos) return true;
  }
  return false;
}

uint64_t LineStart(const InputFile& file, uint64_t first, uint64_t position) {
  while (position > first) {
    const uint64_t size = std::min(position - first, kWindow);
    const std::string window = ReadRange(file, position -= size, size);
    if (const void* end = memrchr(window.data(), '\n', size)) {
      return position + (static_cast<const char*>(end) - window.data()) + 1;
    }
  }
  return first;
}

// Judges by the `size` bytes before `position`, which come after the first record's start.
std::optional<uint64_t> StartWithin(const InputFile& file, const TextLayout& layout, uint64_t first,
                                    uint64_t position, uint64_t size) {
  constexpr uint64_t kLongest = TextFiles::kLongestCrossing;
  std::string window = ReadRange(file, position - size, size);
  const size_t line_end = window.find('\n');
  if (line_end == std::string::npos) return {};
  window[line_end] = '"';
  const std::string_view quoted = std::string_view(window).substr(line_end);
  const uint64_t base = position - size + line_end;
  const size_t outside = 1 + layout.cutter->Cut(quoted.substr(1), /*last=*/false);
  const size_t inside = layout.cutter->Cut(quoted, /*last=*/false);
  if (inside == outside) return base + outside;
  if (inside != 0) return {};
  // Under the second guess the record is still open, so its opening quote is further back.
  const uint64_t earliest = position - std::min(position - first, kLongest);
  if (earliest >= base || !HasQuote(file, earliest, base)) return base + outside;
  return {};
}

}  // namespace

uint64_t RecordStart(const InputFile& file, const TextLayout& layout, uint64_t first,
                     uint64_t position) {
  if (position <= first) return first;
  if (!layout.quotes) return LineStart(file, first, position);
  for (uint64_t size = 256; size < std::min(position - first, 4 * TextFiles::kLongestCrossing);
       size *= 16) {
    if (const auto start = StartWithin(file, layout, first, position, size)) return *start;
  }
  FileRange range(file, first, position);
  TextReader reader(range, 4 * kWindow);
  reader.LeaveUnfinished();
  Buffer<char> buffer;
  while (const size_t size = reader.Next(*layout.cutter, buffer).size()) first += size;
  return first;
}

}  // namespace quern
