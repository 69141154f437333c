#pragma once

#include <cstdint>
#include <deque>
#include <limits>
#include <span>
#include <string_view>
#include <vector>

#include "formats/record.h"
#include "ingest/staged_batch.h"
#include "store/interner.h"

namespace quern {

constexpr int kPlaceBits = 44;

struct NewRow {
  std::string_view id;    // Empty for none.
  std::string_view name;  // Events only.
  ParsedTime time;
  TimeKind time_kind = TimeKind::kShifted;
  double sampling_factor = 1;
  std::span<const Field> properties;
  uint64_t place = 0;  // Orders the events of one nanosecond. Below 2^kPlaceBits.
  std::string_view id_column = "distinct_id";
};

// Turns rows into columns.
class BatchBuilder {
 public:
  // Of an id, or of the name of an event or property.
  static constexpr size_t kLongestName = 64 << 10;

  explicit BatchBuilder(Table table) : table_(table) {}

  // Both throw kBadInput if a name is too long. Nothing is added then.
  static void CheckNames(const NewRow& row);
  void Add(const NewRow& row);
  // Ignores one with an id that is empty or too long.
  void Claim(IdClaim::Kind kind, std::string_view from, std::string_view to, int64_t time);

  bool empty() const { return row_ids_.empty() && claims_.empty(); }

  StagedBatch Finish(Spill& spill) &&;

 private:
  class Strings {
   public:
    explicit Strings(uint32_t first_number) : first_number_(first_number) {}

    // Counts from 0.
    uint32_t Add(std::string_view text);
    // Sets the last of `numbers`, counting from `first_number`, by the next Flush at the latest.
    void Append(std::string_view text, Buffer<uint32_t>& numbers);
    void Flush(Buffer<uint32_t>& numbers);
    StagedStrings Finish(Spill& spill) &&;

   private:
    static constexpr size_t kSmallTable = 256;
    static constexpr size_t kMostWaiting = 64;

    void Postpone(std::string_view text, Buffer<uint32_t>& numbers);

    uint32_t first_number_;
    uint32_t uses_ = 0;
    Interner distinct_;
    TextList all_;  // Takes over when strings turn out not to repeat.
    TextList waiting_;
    Buffer<uint32_t> places_;  // Of those, in `numbers`.
  };

  struct Column {
    std::string name;
    bool always_loose = false;
    Cells cells;
    Strings strings{kFirstEntry};
    uint32_t last_row = std::numeric_limits<uint32_t>::max();
    Column* next = nullptr;  // What followed it last time.
  };

  Column* Find(std::string_view name);
  static void Set(Column& column, uint32_t row, const Field& field);

  const Table table_;
  Buffer<uint32_t> row_ids_;
  Buffer<double> times_;
  StagedRows rows_;
  Strings ids_{kNoId + 1};
  Column names_;
  Column sampling_;
  std::deque<Column> properties_;
  Interner property_names_;
  Column* first_ = nullptr;
  std::vector<IdClaim> claims_;
};

}  // namespace quern
