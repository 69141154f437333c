#pragma once

#include <optional>
#include <string>

#include "cli/interrupt.h"

namespace quern {

// A new hidden folder, on a disk or on S3, for files that are to be renamed into place. It goes
// with this object.
class StagingFolder {
 public:
  explicit StagingFolder(const std::string& parent);
  StagingFolder(const StagingFolder&) = delete;
  ~StagingFolder();

  const std::string& path() const { return path_; }

 private:
  const std::string path_;
  std::optional<ScratchPath> local_;
};

}  // namespace quern
