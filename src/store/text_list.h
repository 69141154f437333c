#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <tuple>

#include "base/buffer.h"

namespace quern {

// Strings laid end to end.
struct TextList {
  Buffer<uint64_t> ends;
  std::string bytes;

  size_t size() const { return ends.size(); }
  bool empty() const { return ends.empty(); }
  std::string_view operator[](size_t index) const {
    const uint64_t begin = index == 0 ? 0 : ends[index - 1];
    return {bytes.data() + begin, ends[index] - begin};
  }

  void Add(std::string_view text) {
    bytes += text;
    ends.push_back(bytes.size());
  }
  // Adds empty strings, or drops the last ones.
  void Resize(size_t count) {
    ends.resize(count, bytes.size());
    bytes.resize(count == 0 ? 0 : ends.back());
  }

  auto Fields() { return std::tie(ends, bytes); }
};

}  // namespace quern
