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
  // "-" is standard output. That, a device and a named pipe are written directly. An object on S3
  // waits in the temporary folder.
  explicit OutputFile(std::string path);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  // If the reader of a pipe has gone, the command ends quietly, as if by SIGPIPE.
  void Write(std::string_view bytes);
  void Flush();
  void Commit();

  // The folder that the file goes into, or empty if it is written directly.
  std::string home() const { return partial_ ? target_.parent_path() : ""; }
  // Makes Commit put this file, from the same disk or from S3, in place of what was written.
  void Adopt(std::string file) { adopted_ = std::move(file); }

  int descriptor() const { return fileno(file_); }

 private:
  [[noreturn]] void Fail() const;

  const std::string path_;
  std::filesystem::path target_;
  std::optional<ScratchPath> partial_;
  std::optional<std::string> adopted_;
  std::FILE* file_ = stdout;
};

}  // namespace quern
