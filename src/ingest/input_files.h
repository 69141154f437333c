// Finds the files to import, and opens what is in them.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "base/file_system.h"

namespace quern {

struct ImportFile {
  std::string path;
  std::string name;   // For messages.
  uint64_t size = 0;  // 0 for a pipe.
};

// A folder gives its files in the order of their names, without hidden ones and without stores.
std::vector<ImportFile> ListInputs(FileSystem& fs, const std::vector<std::string>& paths);

// One of the first two is called with the name and the content of each file inside an input.
struct InputReaders {
  std::function<void(const std::string&, ByteStream&)> text;
  std::function<void(const std::string&, std::string_view)> parquet;
  std::function<void(uint64_t)> on_bytes;  // Of the input as it is.
};

// Parquet is read from its end, so from a pipe or an archive it passes through a temporary file.
void ReadInput(FileSystem& fs, const ImportFile& file, const InputReaders& readers);

}  // namespace quern
