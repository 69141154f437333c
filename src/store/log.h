// The log of small commits that follows a manifest. A record is a header, blobs, and edits.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace quern {

// How far into a record its blobs start.
constexpr size_t kLogHeaderSize = 40;

// The record that belongs at `offset` in the log of `generation`.
std::string MakeLogRecord(uint64_t generation, uint64_t offset, std::string_view blobs,
                          std::string_view edits);

struct LogContents {
  std::vector<std::string_view> records;  // The edits of each.
  uint64_t size = 0;                      // Where the last whole record ends.
};

// Ignores a last record that is unfinished or torn. Damage before that throws kCorrupt.
LogContents ReadLog(std::string_view log, uint64_t generation, const std::string& path);

}  // namespace quern
