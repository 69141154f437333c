// Which bytes of a line are its key, and which decide its order and its partition.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace quern {

// One -k of sort(1). Fields and bytes count from 1.
struct FieldRange {
  uint32_t first_field = 1;
  uint32_t first_byte = 1;
  uint32_t last_field = 0;  // 0 is the end of the key or, for a range after the key, of the line.
  uint32_t last_byte = 0;   // 0 is the end of the field.
  bool numeric = false;
  bool reverse = false;
};

// From text such as "-k1,1 -k2,2nr". An -n or -r of its own applies to the ranges that have
// neither, or to the whole key. Throws kUsage.
std::vector<FieldRange> ParseFieldRanges(std::string_view text);

// Lines are given without their newline.
struct KeyFields {
  std::string separator = "\t";
  uint32_t count = 1;
  std::vector<FieldRange> sort_by;
  std::vector<FieldRange> partition_by;  // Empty for the whole key.
  uint32_t partitions = 1;

  // The key is all before the separator numbered `count`, or else the whole line.
  size_t KeySize(std::string_view line) const { return FieldEnd(line, count); }
  // Appends bytes that compare as `sort_by` orders lines. None are a prefix of another line's.
  void AppendRank(std::string_view line, std::string& out) const;
  uint32_t Partition(std::string_view line) const;

 private:
  size_t FieldStart(std::string_view line, uint32_t field) const;
  size_t FieldEnd(std::string_view line, uint32_t field) const;
  std::string_view Cut(std::string_view line, const FieldRange& range) const;
};

}  // namespace quern
