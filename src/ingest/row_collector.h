// Where the code for each shape of input puts what it has read.
#pragma once

#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "ingest/batch_builder.h"
#include "ingest/clock.h"

namespace quern {

// The text of an id or a name: a number's digits as they were written, and empty for null or for a
// missing field. Throws kBadInput for an array or an object.
std::string_view TextOf(const Field* field);

// These methods throw kBadInput, and add nothing, for a row that cannot be stored.
class RowCollector {
 public:
  explicit RowCollector(std::optional<EpochUnit> epoch_unit) : epoch_unit_(epoch_unit) {}

  ParsedTime ReadTime(const Field* field) const;

  // Also follows the identity links that the event carries.
  void AddEvent(const NewRow& event);
  void AddProfile(std::string_view id, std::span<const Field> properties);
  void AddMapping(std::string_view id, std::string_view resolved_id);

  uint64_t rows() const { return rows_; }
  const TimeEvidence& evidence() const { return evidence_; }
  // Whether any id is not written like 17850.0.
  bool has_plain_ids() const { return has_plain_ids_; }

  std::vector<StagedBatch> Finish(Spill& spill) &&;

 private:
  void ReadLinks(const NewRow& event);
  void Claim(IdClaim::Kind kind, std::string_view from, std::string_view to, int64_t time);
  void NoteId(std::string_view id);

  const std::optional<EpochUnit> epoch_unit_;
  BatchBuilder events_{Table::kEvents};
  BatchBuilder people_{Table::kPeople};
  TimeEvidence evidence_;
  uint64_t rows_ = 0;
  bool has_plain_ids_ = false;
  std::string device_;
};

// Whether it is written like 17850.0, as by a program that took a column of ids for numbers.
bool IsDecimalId(std::string_view id);

}  // namespace quern
