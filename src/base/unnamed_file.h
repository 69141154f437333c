#pragma once

#include <string>

#include "base/descriptor.h"

namespace quern {

// A local file that no folder lists, so it vanishes with the object or the process.
class UnnamedFile {
 public:
  // It takes its room from the disk of `folder`.
  explicit UnnamedFile(const std::string& folder);

  // A descriptor that is the caller's to close, or -1.
  int Duplicate() const;
  // By which this process can open it again. What is open or mapped outlasts the object.
  std::string path() const;

 private:
  Descriptor descriptor_;
};

}  // namespace quern
