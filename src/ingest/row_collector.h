// Where the code for each shape of input puts what it has read.
#pragma once

#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "ingest/batch_builder.h"
#include "ingest/clock.h"
#include "ingest/input_facts.h"
#include "ingest/scrubber.h"

namespace quern {

// The text of an id or a name: a number's digits as they were written, and empty for null or for a
// missing field. Throws kBadInput for an array or an object.
std::string_view TextOf(const Field* field);

// These methods throw kBadInput, and add nothing, for a row that cannot be stored.
class RowCollector {
 public:
  explicit RowCollector(const ImportOptions& options = {});
  RowCollector(const RowCollector&) = delete;

  ParsedTime ReadTime(const Field* field) const;

  void AddEvent(const NewRow& event);
  // Also follows the identity links that the event carries, and notes its processing time.
  void AddMixpanelEvent(const NewRow& event);
  void AddProfile(std::string_view id, std::span<const Field> properties,
                  std::string_view id_column = "distinct_id");
  // Sets some properties of a profile, as of an instant.
  void AddTraits(std::string_view id, std::span<const Field> properties, int64_t time);
  // Placeholders link nothing, except in a mapping table.
  void Link(IdClaim::Kind kind, std::string_view from, std::string_view to, int64_t time);
  // For a row that only links `id` to another.
  void CountRow(std::string_view id);

  uint64_t rows() const { return rows_; }
  const TimeEvidence& evidence() const { return evidence_; }
  InputFacts& facts() { return facts_; }
  TextList& order_lines() { return order_lines_; }

  std::vector<StagedBatch> Finish(Spill& spill) &&;

 private:
  void Add(BatchBuilder& builder, const NewRow& row);
  bool Covers(std::string_view id, int64_t time, bool wall_clock) const;
  bool Covers(const NewRow& row, std::string_view id) const;
  // For an id that has not been through the scrubber.
  bool IsForgotten(std::string_view id, int64_t instant) const;
  void ReadLinks(const NewRow& event);

  const std::optional<EpochUnit> epoch_unit_;
  std::optional<bool> day_first_;
  const std::shared_ptr<const ForgottenUsers> forgotten_;  // Null if there are none.
  BatchBuilder events_{Table::kEvents};
  BatchBuilder people_{Table::kPeople};
  TimeEvidence evidence_;
  InputFacts facts_;
  TextList order_lines_;
  std::optional<Scrubber> scrubber_;
  uint64_t rows_ = 0;
  std::string device_;
};

// Whether it is written like 17850.0, as by a program that took a column of ids for numbers.
bool IsDecimalId(std::string_view id);

}  // namespace quern
