#include "worker/result_piece.h"

#include "base/random_name.h"
#include "base/text.h"
#include "cloud/any_file_system.h"

namespace quern {
namespace {

// The lines of a parcel that come before `place`.
uint64_t LinesBefore(const ResultPlace& place, const Parcel& parcel) {
  const ResultPlace start = {parcel.block.partition, parcel.task, parcel.first_row};
  if (place <= start) return 0;
  const bool within = place.partition == start.partition && place.task == start.task;
  return within ? std::min(place.row - start.row, parcel.block.rows) : parcel.block.rows;
}

void ForEachStretch(const ResultPiece& piece, std::span<const Parcel> parcels,
                    const ByteSink& take) {
  std::string buffer;
  for (const Parcel& parcel : parcels) {
    std::string_view lines = ReadBlock(parcel.block, buffer);
    if (const uint64_t end = LinesBefore(piece.to, parcel); end < parcel.block.rows) {
      lines = lines.substr(0, SizeOfLines(lines, end));
    }
    lines.remove_prefix(SizeOfLines(lines, LinesBefore(piece.from, parcel)));
    if (!lines.empty()) take(lines);
  }
}

}  // namespace

std::string TakePiece(const ResultPiece& piece, std::span<const Parcel> parcels,
                      const std::optional<TaskOutput>& output) {
  std::string all;
  if (piece.file.empty()) {
    ForEachStretch(piece, parcels, [&](std::string_view lines) { all += lines; });
    return all;
  }
  // Another attempt may be writing the same piece.
  const std::string partial = fmt::format("{}.{}", piece.file, RandomName());
  std::unique_ptr<WritableFile> file = AnyFileSystem().Create(partial);
  const ByteSink append = [&](std::string_view bytes) { file->Append(bytes); };
  if (const std::optional<ResultFormat> format = output.value().format) {
    const std::unique_ptr<ResultWriter> writer = MakeResultWriter(*format, append);
    writer->Expect(piece.columns);
    ForEachStretch(piece, parcels,
                   [&](std::string_view lines) { writer->Write(std::string(lines)); });
    writer->Finish();
  } else {
    ForEachStretch(piece, parcels, append);
  }
  file.reset();
  AnyFileSystem().Rename(partial, piece.file);
  return all;
}

}  // namespace quern
