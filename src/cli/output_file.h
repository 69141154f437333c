#pragma once

#include <cstdio>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "cli/interrupt.h"

namespace quern {

// Where a command's results go. A file appears, or replaces the old one, only on Commit.
class OutputFile {
 public:
  // "-" is standard output. That, a device and a named pipe are written directly.
  explicit OutputFile(std::string path);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  // If the reader of a pipe has gone, the command ends quietly, as if by SIGPIPE.
  void Write(std::string_view bytes);
  void Flush();
  void Commit();

  int descriptor() const { return fileno(file_); }

 private:
  [[noreturn]] void Fail() const;

  const std::string path_;
  std::filesystem::path target_;
  std::optional<ScratchPath> partial_;
  std::FILE* file_ = stdout;
};

}  // namespace quern
