#pragma once

#include <string>

namespace quern {

// A local file that no folder lists, so it vanishes with the object or the process.
class UnnamedFile {
 public:
  // It takes its room from the disk of `folder`.
  explicit UnnamedFile(const std::string& folder);
  UnnamedFile(const UnnamedFile&) = delete;
  ~UnnamedFile();

  int descriptor() const { return descriptor_; }
  // By which this process can open it again. What is open or mapped outlasts the object.
  std::string path() const;

 private:
  int descriptor_;
};

}  // namespace quern
