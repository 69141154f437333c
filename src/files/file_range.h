#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "base/file_system.h"
#include "files/file_list.h"

namespace quern {

// Reads the bytes of a file from `begin` to `end`, or to the size that it had when it was listed.
class FileRange final : public ByteStream {
 public:
  explicit FileRange(const InputFile& file, uint64_t begin = 0, uint64_t end = UINT64_MAX);
  FileRange(const FileRange&) = delete;
  ~FileRange() override;

  size_t Read(char* into, size_t size) override;

 private:
  const std::string name_;
  // One of these two is open.
  int descriptor_ = -1;
  std::unique_ptr<ByteStream> object_;
  uint64_t at_;
  const uint64_t end_;
};

// Up to `size` bytes from `begin`.
std::string ReadRange(const InputFile& file, uint64_t begin, size_t size);

bool IsCompressed(const InputFile& file);

// Calls `use` with the name and the content of the file, or of each file in it if it is a zip
// archive, with any compression undone.
void OpenContent(const InputFile& file,
                 const std::function<void(const std::string&, ByteStream&)>& use);

// The same for a file that is no archive.
std::unique_ptr<ByteStream> OpenSingleContent(const InputFile& file);

}  // namespace quern
