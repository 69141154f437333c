#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

#include "base/buffer.h"
#include "stream/key_fields.h"
#include "stream/line_record.h"

namespace quern {

// Part of a sorted run of one partition: whole LineRecords, then their padding.
struct LinePage {
  std::string bytes;
  uint64_t lines = 0;
  uint32_t partition = 0;
  bool starts_run = false;
};

using TakePage = std::function<void(LinePage)>;

// A merge holds a page of each run, so a small memory has small pages.
size_t LinePageSize(uint64_t memory);

// Cuts one run into pages.
class LineRunWriter {
 public:
  LineRunWriter(uint32_t partition, size_t page_size, const TakePage& take)
      : page_{.partition = partition, .starts_run = true}, page_size_(page_size), take_(take) {}

  void Add(const LineRecord& record);
  void Finish();

 private:
  LinePage page_;
  const size_t page_size_;
  const TakePage& take_;
};

// Sorts lines into a run for each partition, whenever they fill `memory` and at the end. Equal
// lines, such as a word count's, are held, sorted and written once, with their number.
class LineSorter {
 public:
  LineSorter(KeyFields fields, uint64_t memory, TakePage take);

  // Whole lines.
  void Add(std::string_view lines);
  void Flush();

 private:
  struct Slot {
    uint32_t hash = 0;
    uint32_t end = 0;  // Of the record's header. 0 in a free slot.
  };

  void Insert(std::string_view line, uint32_t hash);
  // Returns the offset of the end of the header.
  uint32_t Append(std::string_view line);
  void ResizeTable();

  const KeyFields fields_;
  const uint64_t memory_;
  const TakePage take_;
  Buffer<char> records_;
  size_t used_ = 0;
  size_t record_count_ = 0;
  uint64_t line_count_ = 0;
  std::vector<Slot> table_;  // Empty once it has been found not to pay.
  std::string rank_;
};

}  // namespace quern
