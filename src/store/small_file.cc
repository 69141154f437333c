#include "store/small_file.h"

#include "base/bytes.h"
#include "store/hash.h"

namespace quern {

void WriteDurably(FileSystem& fs, const std::string& path, std::string_view bytes) {
  const std::unique_ptr<WritableFile> file = fs.Create(path);
  file->Append(bytes);
  file->Sync();
}

void ReplaceFile(FileSystem& fs, const std::string& path, std::string_view bytes) {
  WriteDurably(fs, path + ".new", bytes);
  fs.Rename(path + ".new", path);
}

std::string WithChecksum(std::string_view bytes, uint64_t seed) {
  return Encode(HashBytes(bytes, seed)).append(bytes);
}

std::optional<std::string_view> WithoutChecksum(std::string_view bytes, uint64_t seed) {
  if (bytes.size() < sizeof(uint64_t)) return {};
  const std::string_view content = bytes.substr(sizeof(uint64_t));
  if (Decode<uint64_t>(bytes) != HashBytes(content, seed)) return {};
  return content;
}

}  // namespace quern
