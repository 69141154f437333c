// Sorts rows into pieces, each small enough for memory and each the makings of one segment.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <mutex>
#include <vector>

#include "shuffle/spill.h"
#include "store/piece.h"

namespace quern {

// Larger segments would gain little, and cost more to rewrite.
constexpr uint64_t kMostSegmentRows = 4 << 20;

// The first millisecond of the calendar month that has `time`.
int64_t MonthStart(int64_t time);

struct Resources {
  // Unless they are set, a quarter of the machine's memory and all of its cores.
  static Resources Of(uint64_t memory, unsigned threads);

  // Rows that wait take this much, and pieces that are being written take most of the rest.
  uint64_t spill_budget() const { return memory / 3; }

  uint64_t memory;
  unsigned threads;
};

// Events are cut by time and profiles by id, so duplicates always meet in one piece.
class Partition {
 public:
  // What is known of the rows to come.
  struct Forecast {
    static constexpr size_t kStride = 61;
    std::vector<double> samples;  // The time or stored id of one row in kStride.
    uint64_t rows = 0;
    uint64_t bytes = 0;
  };

  Partition(Table table, Forecast forecast, const Resources& resources, Spill& spill);

  // Any thread may call it. `sequence` orders the batches by arrival.
  // `columns`, if given, stands for the batch's. It is called once, on any thread, and if the batch
  // lies in one piece, only when that is drained.
  void Add(size_t sequence, Batch batch, std::function<std::vector<Cells>()> columns = {});

  size_t size() const { return pieces_.size(); }

  // Hands over every piece with its number, in parallel as far as memory allows. `use` returns the
  // file that it has written, if any, which is closed while the next piece is under way.
  void Drain(const UserOrder& order, const std::function<BlobWriter*(size_t, Piece)>& use);

 private:
  struct Range {
    int64_t begin = 0;
    int64_t end = 0;
  };
  struct Waiting {
    size_t rows = 0;
    Spilled<Batch> batch;
    std::function<std::vector<Cells>()> columns;
  };

  Range RangeOf(int64_t key) const;
  Piece Assemble(std::map<size_t, Waiting>& parts, const UserOrder& order) const;

  const Table table_;
  Spill& spill_;
  uint64_t piece_rows_;
  const unsigned threads_;
  unsigned at_once_;
  std::vector<int64_t> cuts_;
  std::mutex mutex_;
  std::map<int64_t, std::map<size_t, Waiting>> pieces_;
};

}  // namespace quern
