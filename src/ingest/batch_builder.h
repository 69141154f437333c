#pragma once

#include <cstdint>
#include <deque>
#include <span>
#include <string_view>
#include <vector>

#include "formats/record.h"
#include "ingest/staged_batch.h"
#include "store/interner.h"

namespace quern {

struct NewRow {
  std::string_view id;    // Empty for none.
  std::string_view name;  // Events only.
  ParsedTime time;
  TimeKind time_kind = TimeKind::kShifted;
  double sampling_factor = 1;
  std::span<const Field> properties;
};

// Turns rows into columns.
class BatchBuilder {
 public:
  // Of an id, or of the name of an event or property.
  static constexpr size_t kLongestName = 64 << 10;

  explicit BatchBuilder(Table table) : table_(table) {}

  // Throws kBadInput, and adds nothing, if a name is too long.
  void Add(const NewRow& row);
  // Ignores one with an id that is empty or too long.
  void Claim(IdClaim::Kind kind, std::string_view from, std::string_view to, int64_t time);

  bool empty() const { return rows_.ids.empty() && claims_.empty(); }

  StagedBatch Finish(Spill& spill) &&;

 private:
  class Strings {
   public:
    uint32_t Add(std::string_view text);
    StagedStrings Finish(Spill& spill) &&;

   private:
    Interner distinct_;
    TextList all_;  // Takes over when strings turn out not to repeat.
    uint32_t uses_ = 0;
  };

  struct Column {
    std::string name;
    bool always_loose = false;
    Cells cells;
    Strings strings;
    Column* next = nullptr;  // What followed it last time.
  };

  Column& Find(std::string_view name, Column*& guess);
  static void Set(Column& column, uint32_t row, const Field& field);

  const Table table_;
  StagedRows rows_;
  Strings ids_;
  Column names_;
  Column sampling_;
  std::deque<Column> properties_;
  Interner property_names_;
  Column* first_ = nullptr;
  std::vector<IdClaim> claims_;
};

}  // namespace quern
