#include "formats/csv_scan.h"

#include <algorithm>
#include <array>
#include <bit>

// Highway compiles this file once for each instruction set, and picks one at run time.
#define HWY_DISABLED_TARGETS (HWY_SSE2 | HWY_SSSE3 | ((HWY_AVX2 - 1) & ~HWY_AVX3_DL))
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "formats/csv_scan.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace quern::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

constexpr size_t kBlock = 64;

// A bit for each byte of the block that is `byte`.
HWY_INLINE uint64_t Find(const char* block, char byte) {
  const hn::CappedTag<uint8_t, kBlock> tag;
  uint64_t bits = 0;
  for (size_t i = 0; i < kBlock; i += hn::Lanes(tag)) {
    const auto bytes = hn::LoadU(tag, reinterpret_cast<const uint8_t*>(block) + i);
    bits |= hn::BitsFromMask(tag, hn::Eq(bytes, hn::Set(tag, static_cast<uint8_t>(byte)))) << i;
  }
  return bits;
}

// Sets each bit that has an odd number of set bits at or below it.
HWY_INLINE uint64_t Parity(uint64_t bits) {
#pragma GCC unroll 6
  for (int shift = 1; shift < 64; shift *= 2) bits ^= bits << shift;
  return bits;
}

// Goes through the blocks of a text, and keeps the bits of the separators and line ends that are
// outside quotes.
struct Scanner {
  HWY_INLINE void Scan(size_t at) {
    const char* block = text.data() + at;
    if (text.size() - at < kBlock) {
      tail.fill('\0');
      text.copy(tail.data(), kBlock, at);
      block = tail.data();
    }
    lines = Find(block, '\n');
    cells = lines | Find(block, separator);
    uint64_t quotes = Find(block, '"');
    if ((quotes | in_quotes) == 0) {
      after_cell = cells >> 63;
      after_closing = 0;
      return;
    }
    uint64_t starts = cells << 1 | after_cell;
    while (true) {
      const uint64_t inside = Parity(quotes) ^ in_quotes;
      const uint64_t closing = quotes & ~inside;
      // The second quote of a doubled one opens again.
      const uint64_t doubled = quotes & (closing << 1 | after_closing);
      const uint64_t odd = quotes & inside & ~starts & ~doubled;
      if (odd != 0) [[unlikely]] {
        simple = false;
        const uint64_t first = odd & -odd;
        starts |= first;
        if (!FollowsSpaces(at + std::countr_zero(odd))) quotes ^= first;
        continue;
      }
      simple &= (doubled | (Find(block, '\r') & inside)) == 0;
      after_cell = cells >> 63;
      after_closing = closing >> 63;
      in_quotes = -(inside >> 63);
      lines &= ~inside;
      cells &= ~inside;
      return;
    }
  }

  // Whether there are only spaces between the start of a cell and `at`.
  bool FollowsSpaces(size_t at) const {
    while (at > 0 && text[at - 1] == ' ') --at;
    return at == 0 || text[at - 1] == separator || text[at - 1] == '\n';
  }

  const std::string_view text;
  const char separator;
  std::array<char, kBlock>& tail;

  uint64_t cells = 0;
  uint64_t lines = 0;
  bool simple = true;
  // What the last block's last byte was.
  uint64_t in_quotes = 0;  // All bits or none.
  uint64_t after_cell = 1;
  uint64_t after_closing = 0;
};

// Writes the position of each bit. Writing some too many is cheaper than a branch for each.
HWY_INLINE void ListBits(uint64_t bits, uint32_t base, uint32_t* out) {
#if HWY_TARGET == HWY_AVX3_DL
  const hn::Full512<uint8_t> bytes;
  const hn::Full512<uint32_t> words;
  auto places = hn::Compress(hn::Iota(bytes, 0), hn::Mask512<uint8_t>{bits});
  for (int done = 0; done == 0 || done < std::popcount(bits); done += 16) {
    const auto first = hn::PromoteTo(words, hn::ResizeBitCast(hn::Full128<uint8_t>(), places));
    hn::StoreU(hn::Add(first, hn::Set(words, base)), words, out + done);
    places = hn::SlideDownBlocks<1>(bytes, places);
  }
#else
  do {
#pragma GCC unroll 8
    for (int i = 0; i < 8; ++i, bits &= bits - 1) *out++ = base + std::countr_zero(bits);
  } while (bits != 0);
#endif
}

void MarkCsvLanes(std::string_view text, char separator, CsvMarks& marks) {
  marks.ends.clear();
  marks.rows.clear();
  marks.ends.resize(text.size() + kBlock + 2);
  marks.rows.resize(text.size() + 3);
  marks.ends[0] = -1;
  marks.rows[0] = 0;
  uint32_t* const ends = &marks.ends[1];
  uint32_t* rows = &marks.rows[1];
  uint32_t count = 0;
  std::array<char, kBlock> tail;
  Scanner scanner{text, separator, tail};
  for (size_t at = 0; at < text.size(); at += kBlock) {
    scanner.Scan(at);
    ListBits(scanner.cells, at, ends + count);
    uint64_t lines = scanner.lines;
    do {
      *rows = count + std::popcount(scanner.cells & (lines ^ (lines - 1)));
      rows += lines != 0 ? 1 : 0;
      lines &= lines - 1;
    } while (lines != 0);
    count += std::popcount(scanner.cells);
  }
  marks.open_quote = scanner.in_quotes != 0;
  marks.simple_quotes = scanner.simple;
  if (!text.empty() && (marks.open_quote || text.back() != '\n')) {
    ends[count++] = text.size();
    *rows++ = count;
  }
  marks.ends.resize(count + 1);
  marks.rows.resize(rows - marks.rows.data());
}

size_t LastCsvRowEndLanes(std::string_view text, char separator) {
  if (text.find('"') == std::string_view::npos) return text.rfind('\n') + 1;
  size_t end = 0;
  std::array<char, kBlock> tail;
  Scanner scanner{text, separator, tail};
  for (size_t at = 0; at < text.size(); at += kBlock) {
    scanner.Scan(at);
    const size_t here = at + std::bit_width(scanner.lines);
    end = std::max(end, here * (scanner.lines != 0 ? 1 : 0));
  }
  return end;
}

}  // namespace
}  // namespace quern::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace quern {

HWY_EXPORT(MarkCsvLanes);
HWY_EXPORT(LastCsvRowEndLanes);

void MarkCsv(std::string_view text, char separator, CsvMarks& marks) {
  HWY_DYNAMIC_DISPATCH(MarkCsvLanes)(text, separator, marks);
}

size_t LastCsvRowEnd(std::string_view text, char separator) {
  return HWY_DYNAMIC_DISPATCH(LastCsvRowEndLanes)(text, separator);
}

}  // namespace quern
#endif
