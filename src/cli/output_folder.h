#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <span>
#include <string>
#include <string_view>

#include "cli/interrupt.h"

namespace quern {

// A folder of the files part-00000 and so on, which appear only on Commit, with _SUCCESS last. They
// replace those of an earlier run. The folder's other files stay.
class OutputFolder {
 public:
  // `extension` is empty, or has its dot.
  OutputFolder(std::string path, std::string extension);

  // Makes the part's file, even for no bytes.
  void Append(uint32_t part, std::string_view bytes);
  void Commit();

  // A folder that exists, on the same disk as the parts or on S3.
  std::string home() const { return existed_ ? target_ : target_.parent_path(); }
  // Makes these files, from there, the parts, in place of all that were written.
  void Adopt(std::span<const std::string> files);

 private:
  std::string NameOf(uint32_t part) const;
  [[noreturn]] void Fail(const std::error_code& error) const;

  const std::string path_;
  const std::string extension_;
  const std::filesystem::path target_;
  const bool existed_;
  const ScratchPath partial_;
  std::map<uint32_t, std::string> parts_;  // Where each waits.
};

}  // namespace quern
