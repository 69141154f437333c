#include "files/text_files.h"

#include <algorithm>
#include <numeric>

#include "base/error.h"
#include "base/units.h"
#include "files/file_range.h"
#include "files/read_ahead.h"
#include "files/record_start.h"

namespace quern {
namespace {

// A chunk, and what is made of it, should stay in the processor's cache.
constexpr size_t kChunkBytes = 256 << 10;
// What opening a file costs, in bytes read.
constexpr uint64_t kFileCost = 16 << 10;
// About how much longer a compressed file takes than a plain one of its size.
constexpr uint64_t kCompressedCost = 8;
constexpr uint64_t kLeastReadAhead = 1 << 20;

uint64_t LineAt(const InputFile& file, uint64_t position) {
  FileRange range(file, 0, position);
  Buffer<char> block(kChunkBytes);
  uint64_t line = 1;
  while (const size_t size = range.Read(block.data(), block.size())) {
    line += CountLineEnds({block.data(), size});
  }
  return line;
}

// An error that needs no more said about where it is.
class PlacedError : public Error {
 public:
  explicit PlacedError(const Error& error) : Error(error) {}
};

// Runs `work`, and puts the text from `place` before a complaint about the input.
template <typename Place, typename Work>
auto Placing(Place place, Work work) {
  try {
    return work();
  } catch (const PlacedError&) {
    throw;
  } catch (const Error& error) {
    if (error.code() != ErrorCode::kBadInput) throw;
    throw PlacedError(Error(ErrorCode::kBadInput, "{}{}", place(), error.what()));
  }
}

}  // namespace

void TextChunk::Fail(const char* where, std::string_view reason) const {
  throw Error(ErrorCode::kBadInput, "{}, line {}: {}", file,
              first_line() + CountLineEnds({text.data(), where}), reason);
}

class TextFiles::PieceReader {
 public:
  PieceReader(const TextFileOptions& options, const Recognise& recognise, const TakeChunk& take)
      : options_(options), recognise_(recognise), take_(take) {}

  bool Read(const InputFile& file, const Piece& piece) {
    Placing([&] { return file.name + ": "; },
            [&] {
              if (piece.end - piece.begin < file.size) return ReadPart(file, piece);
              const bool slow = file.size > kLeastReadAhead && IsCompressed(file);
              OpenContent(file, [&](const std::string& name, ByteStream& content) {
                if (!going_) return;
                std::optional<ReadAhead> ahead;
                ByteStream& text = slow ? ahead.emplace(content) : content;
                Placing([&] { return name + ": "; }, [&] { ReadAll(name, text); });
              });
            });
    return going_;
  }

 private:
  void ReadAll(const std::string& name, ByteStream& content) {
    TextReader reader(content, options_.encoding, kChunkBytes);
    if (reader.head().empty()) return;
    const TextLayout layout = recognise_(reader.head());
    uint64_t line = 1 + CountLineEnds(reader.head().substr(0, layout.header_end));
    reader.Skip(layout.header_end);
    Pump(
        reader, layout, name, [&] { return line; },
        [&](std::string_view text) { line += CountLineEnds(text); });
  }

  void ReadPart(const InputFile& file, const Piece& piece) {
    FileRange all(file);
    const TextReader start(all, {}, kChunkBytes);
    const TextLayout layout = recognise_(start.head());
    const uint64_t first = start.mark_size() + layout.header_end;
    if (piece.end <= first) return;
    uint64_t at = RecordStart(file, layout, first, piece.begin);
    FileRange range(file, at, piece.end);
    TextReader reader(range, kChunkBytes);
    if (piece.end < file.size) reader.LeaveUnfinished();
    Pump(
        reader, layout, file.name, [&] { return LineAt(file, at); },
        [&](std::string_view text) { at += text.size(); });
    // The next split could not tell where such a record starts.
    if (going_ && layout.quotes && piece.end - at >= kLongestCrossing) {
      throw PlacedError(Error(
          ErrorCode::kBadInput,
          "{}, line {}: the row is longer than {}. Is a quote left open? If not, read the file "
          "with {{split: false}}",
          file.name, LineAt(file, at), FormatSize(kLongestCrossing)));
    }
  }

  void Pump(TextReader& reader, const TextLayout& layout, const std::string& name,
            const std::function<uint64_t()>& line,
            const std::function<void(std::string_view)>& passed) {
    while (going_) {
      const std::string_view text =
          Placing([&] { return fmt::format("{}, line {}: ", name, line()); },
                  [&] { return reader.Next(*layout.cutter, buffer_); });
      if (text.empty()) return;
      going_ = Placing([] { return ""; }, [&] { return take_({text, name, line}); });
      passed(text);
    }
  }

  const TextFileOptions& options_;
  const Recognise& recognise_;
  const TakeChunk& take_;
  Buffer<char> buffer_;
  bool going_ = true;
};

TextFiles::TextFiles(std::vector<InputFile> files, TextFileOptions options)
    : files_(std::move(files)), options_(std::move(options)), splits_(1) {
  const auto cost = [](const InputFile& file) {
    const bool packed = file.size > kFileCost && IsCompressed(file);
    return kFileCost + file.size * (packed ? kCompressedCost : 1);
  };
  std::vector<uint64_t> costs(files_.size());
  VisitFiles(files_, [&](size_t file) { costs[file] = cost(files_[file]); });
  const uint64_t total = std::reduce(costs.begin(), costs.end());
  const uint64_t target = options_.split_bytes != 0
                              ? options_.split_bytes
                              : std::clamp<uint64_t>(total / 16, 2 << 20, 64 << 20);
  uint64_t filled = 0;
  for (uint32_t file = 0; file < files_.size(); ++file) {
    const uint64_t size = files_[file].size;
    const uint64_t count = size > target && Divisible(file) ? (size + target / 2) / target : 1;
    for (uint64_t i = 0; i < count; ++i) {
      if (filled > 0 && (count > 1 || filled + costs[file] > target)) {
        splits_.emplace_back();
        filled = 0;
      }
      const uint64_t step = size / count;
      splits_.back().push_back({file, i * step, i + 1 == count ? size : (i + 1) * step});
      filled += costs[file];
    }
  }
}

bool TextFiles::Divisible(size_t file) const {
  if (options_.encoding || IsCompressed(files_[file])) return false;
  FileRange all(files_[file]);
  const TextReader reader = Placing([&] { return files_[file].name + ": "; },
                                    [&] { return TextReader(all, {}, kChunkBytes); });
  return !reader.converts() && (!options_.divisible || options_.divisible(reader.head()));
}

std::vector<uint64_t> TextFiles::SplitBytes() const {
  std::vector<uint64_t> sizes;
  for (const std::vector<Piece>& pieces : splits_) {
    uint64_t& size = sizes.emplace_back();
    for (const Piece& piece : pieces) size += piece.end - piece.begin;
  }
  return sizes;
}

std::string TextFiles::Head(size_t file) const {
  // Passing over an archive's other members would take as long as reading them.
  struct Found {
    std::string head;
  };
  try {
    ForEachHead(file, [](std::string_view head) { throw Found{std::string(head)}; });
  } catch (Found& found) {
    return std::move(found.head);
  }
  return "";
}

void TextFiles::ForEachHead(size_t file, const std::function<void(std::string_view)>& use) const {
  const auto open = [&](const std::string&, ByteStream& content) {
    const TextReader reader(content, options_.encoding, kChunkBytes);
    if (!reader.head().empty()) use(reader.head());
  };
  Placing([&] { return files_[file].name + ": "; }, [&] { OpenContent(files_[file], open); });
}

void TextFiles::Read(size_t split, const Recognise& recognise, const TakeChunk& take) const {
  PieceReader reader(options_, recognise, take);
  for (const Piece& piece : splits_[split]) {
    if (!reader.Read(files_[piece.file], piece)) return;
  }
}

void TextFiles::ReadLines(size_t split, const TakeChunk& take) const {
  Read(split, [](std::string_view) { return TextLayout{std::make_shared<LineCutter>()}; }, take);
}

void TextFiles::ReadCsv(size_t split, const CsvOptions& options, const TakeRows& take,
                        uint64_t* skipped) const {
  std::shared_ptr<CsvFormat> format;
  CsvRows rows;
  const auto recognise = [&](std::string_view head) {
    CsvTable table = DetectCsv(head, options);
    format = std::move(table.format);
    return TextLayout{format, table.header_end, /*quotes=*/true};
  };
  Read(split, recognise, [&](const TextChunk& chunk) {
    rows.Split(*format, chunk.text);
    if (skipped != nullptr) {
      *skipped += rows.faults().size();
    } else if (!rows.faults().empty()) {
      chunk.Fail(rows.faults()[0].source.data(), rows.faults()[0].reason);
    }
    return take(chunk, rows);
  });
}

}  // namespace quern
