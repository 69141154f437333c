#pragma once

#include <unistd.h>

namespace quern {

// An open file descriptor, or -1.
class Descriptor {
 public:
  Descriptor() = default;
  explicit Descriptor(int descriptor) : descriptor_(descriptor) {}
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor() { Reset(); }

  int get() const { return descriptor_; }
  bool open() const { return descriptor_ >= 0; }
  void Reset(int descriptor = -1) {
    if (open()) close(descriptor_);
    descriptor_ = descriptor;
  }

 private:
  int descriptor_ = -1;
};

}  // namespace quern
