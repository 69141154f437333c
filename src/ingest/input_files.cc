#include "ingest/input_files.h"

#include <algorithm>

#include "base/error.h"
#include "base/process.h"
#include "base/unnamed_file.h"
#include "formats/parquet.h"
#include "formats/unpack.h"

namespace quern {
namespace {

constexpr size_t kHeadSize = 64;

void AddFiles(FileSystem& fs, const std::string& path, std::vector<ImportFile>& files) {
  const std::optional<FileStatus> status = path == "-" ? FileStatus() : fs.Status(path);
  if (!status) throw Error(ErrorCode::kBadInput, "there is no file or folder {}", path);
  if (!status->directory)
    return files.push_back({path, path == "-" ? "standard input" : path, status->size});
  const std::vector<std::string> names = fs.List(path);
  if (std::ranges::any_of(names, [](const auto& name) { return name.ends_with(".manifest"); })) {
    return;
  }
  for (const std::string& name : names) {
    if (!name.starts_with('.')) AddFiles(fs, path + (path.ends_with('/') ? "" : "/") + name, files);
  }
}

class CallbackStream final : public ByteStream {
 public:
  explicit CallbackStream(std::function<size_t(char*, size_t)> read) : read_(std::move(read)) {}
  size_t Read(char* into, size_t size) override { return read_(into, size); }

 private:
  const std::function<size_t(char*, size_t)> read_;
};

std::string ReadUpTo(ByteStream& input, size_t size) {
  std::string bytes(size, '\0');
  size_t filled = 0;
  while (filled < size) {
    const size_t count = input.Read(&bytes[filled], size - filled);
    if (count == 0) break;
    filled += count;
  }
  bytes.resize(filled);
  return bytes;
}

std::unique_ptr<MappedFile> Spool(std::string bytes, ByteStream& rest) {
  const UnnamedFile file(TemporaryFolder());
  const std::unique_ptr<WritableFile> out = LocalFileSystem().Create(file.path());
  for (; !bytes.empty(); bytes = ReadUpTo(rest, 1 << 20)) out->Append(bytes);
  return LocalFileSystem().Map(file.path());
}

}  // namespace

std::vector<ImportFile> ListInputs(FileSystem& fs, const std::vector<std::string>& paths) {
  std::vector<ImportFile> files;
  for (const std::string& path : paths) {
    const size_t before = files.size();
    AddFiles(fs, path, files);
    if (files.size() == before)
      throw Error(ErrorCode::kBadInput, "{} has no files to import", path);
  }
  return files;
}

void ReadInput(FileSystem& fs, const ImportFile& file, const InputReaders& readers) {
  if (file.size > 0 && IsParquet(ReadUpTo(*fs.Open(file.path), kHeadSize))) {
    readers.parquet(file.name, fs.Map(file.path)->bytes());
    return readers.on_bytes(file.size);
  }
  const std::unique_ptr<ByteStream> opened = fs.Open(file.path);
  CallbackStream counted([&](char* into, size_t size) {
    const size_t count = opened->Read(into, size);
    readers.on_bytes(count);
    return count;
  });
  Unpack(counted, file.name, [&](const std::string& name, ByteStream& content) {
    std::string head = ReadUpTo(content, kHeadSize);
    if (IsParquet(head)) return readers.parquet(name, Spool(head, content)->bytes());
    CallbackStream whole([&](char* into, size_t size) {
      if (head.empty()) return content.Read(into, size);
      const size_t count = head.copy(into, size);
      head.erase(0, count);
      return count;
    });
    readers.text(name, whole);
  });
}

}  // namespace quern
