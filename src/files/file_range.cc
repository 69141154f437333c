#include "files/file_range.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>

#include "base/error.h"
#include "cloud/object_reading.h"
#include "cloud/object_store.h"
#include "formats/module.h"

namespace quern {

FileRange::FileRange(const InputFile& file, uint64_t begin, uint64_t end)
    : name_(file.name), at_(std::min(begin, file.size)), end_(std::min(end, file.size)) {
  if (IsS3(file.path)) {
    object_ = StreamObject(file.path, at_, end_);
    return;
  }
  // The path has no links, unless one was put there since it was checked.
  descriptor_ = open(file.path.c_str(), O_RDONLY | O_CLOEXEC | O_NOFOLLOW);
  if (descriptor_ < 0) ThrowErrno("cannot open " + name_);
}

FileRange::~FileRange() {
  if (!object_) close(descriptor_);
}

size_t FileRange::Read(char* into, size_t size) {
  if (object_) return object_->Read(into, size);
  size = std::min<uint64_t>(size, end_ - at_);
  if (size == 0) return 0;
  const ssize_t count = TEMP_FAILURE_RETRY(pread(descriptor_, into, size, static_cast<off_t>(at_)));
  if (count < 0) ThrowErrno("cannot read " + name_);
  if (count == 0) throw Error(ErrorCode::kIo, "{} became shorter while it was being read", name_);
  at_ += count;
  return count;
}

std::string ReadRange(const InputFile& file, uint64_t begin, size_t size) {
  FileRange range(file, begin, begin + size);
  std::string bytes(size, '\0');
  size_t filled = 0;
  while (const size_t count = range.Read(&bytes[filled], size - filled)) filled += count;
  bytes.resize(filled);
  return bytes;
}

bool IsCompressed(const InputFile& file) {
  // gzip, zstd, zstd after a skippable frame, xz and zip.
  constexpr std::array<std::string_view, 5> kSignatures = {"\x1F\x8B", "\x28\xB5\x2F\xFD",
                                                           "P*M\x18", "\xFD\x37zXZ", "PK\x03\x04"};
  constexpr size_t kTarMagic = 257;
  const std::string start = ReadRange(file, 0, kTarMagic + 5);
  // Text may have the word there too, but not the zeros that fill up a tar member's name.
  if (start.size() > kTarMagic && start.substr(kTarMagic) == "ustar" &&
      start.find('\0') < kTarMagic)
    return true;
  const std::string head = start.substr(0, 10);
  const bool bzip2 =
      head.starts_with("BZh") && (head.ends_with("1AY&SY") || head.ends_with("\x90"));
  return bzip2 || std::ranges::any_of(kSignatures, [&](std::string_view signature) {
           return head.starts_with(signature);
         });
}

void OpenContent(const InputFile& file,
                 const std::function<void(const std::string&, ByteStream&)>& use) {
  FileRange bytes(file);
  if (!IsCompressed(file)) return use(file.name, bytes);
  Module<UnpackModule>().unpack(bytes, file.name, use);
}

std::unique_ptr<ByteStream> OpenSingleContent(const InputFile& file) {
  class Decompressed final : public ByteStream {
   public:
    explicit Decompressed(const InputFile& file)
        : bytes_(file), content_(Module<UnpackModule>().decompress(bytes_)) {}
    size_t Read(char* into, size_t size) override { return content_->Read(into, size); }

   private:
    FileRange bytes_;
    std::unique_ptr<ByteStream> content_;
  };
  if (IsCompressed(file)) return std::make_unique<Decompressed>(file);
  return std::make_unique<FileRange>(file);
}

}  // namespace quern
