#include "store/log.h"

#include <cstring>
#include <optional>
#include <span>

#include "store/blob.h"
#include "store/hash.h"

namespace quern {
namespace {

struct Header {
  uint64_t blobs_size;
  uint64_t edits_size;
  uint64_t blobs_checksum;
  uint64_t edits_checksum;
  uint64_t checksum;

  // The seed keeps bytes from elsewhere from passing for a header here.
  uint64_t Checksum(uint64_t generation, uint64_t offset) const {
    return HashBytes({reinterpret_cast<const char*>(this), offsetof(Header, checksum)},
                     (generation << 40) + offset);
  }
};
static_assert(sizeof(Header) == kLogHeaderSize);

std::optional<Header> HeaderAt(std::string_view log, uint64_t generation, uint64_t offset) {
  Header header{};
  if (offset + sizeof header > log.size()) return {};
  std::memcpy(&header, log.data() + offset, sizeof header);
  if (header.checksum != header.Checksum(generation, offset)) return {};
  return header;
}

}  // namespace

std::string MakeLogRecord(uint64_t generation, uint64_t offset, std::string_view blobs,
                          std::string_view edits) {
  std::string padded(edits);
  padded.append(-edits.size() % 8, '\0');
  Header header = {blobs.size(), padded.size(), HashBytes(blobs), HashBytes(padded), 0};
  header.checksum = header.Checksum(generation, offset);
  return std::string(BytesOf(std::span(&header, 1))).append(blobs).append(padded);
}

LogContents ReadLog(std::string_view log, uint64_t generation, const std::string& path) {
  LogContents contents;
  while (const std::optional<Header> header = HeaderAt(log, generation, contents.size)) {
    const uint64_t blobs = contents.size + sizeof(Header);
    const uint64_t end = blobs + header->blobs_size + header->edits_size;
    if (end > log.size()) return contents;
    const std::string_view edits = log.substr(blobs + header->blobs_size, header->edits_size);
    if (HashBytes(edits) != header->edits_checksum) break;
    // Only the last record can be torn. The blobs of the others are verified as they are read.
    if (end == log.size() &&
        HashBytes(log.substr(blobs, header->blobs_size)) != header->blobs_checksum) {
      break;
    }
    contents.records.push_back(edits);
    contents.size = end;
  }
  // A record is begun only when the one before it is durable.
  for (uint64_t offset = contents.size + 8; offset < log.size(); offset += 8) {
    if (HeaderAt(log, generation, offset)) {
      ThrowDamaged(path, "the record at byte " + std::to_string(contents.size) + " is broken");
    }
  }
  return contents;
}

}  // namespace quern
