#include "ingest/row_collector.h"

#include "base/json.h"
#include "formats/text_reader.h"
#include "ingest/cell_json.h"
#include "ingest/forgotten.h"
#include "ingest/links.h"

namespace quern {

std::string_view TextOf(const Field* field) {
  if (field == nullptr || field->nullish()) return {};
  if (field->is(Field::Kind::kNested)) {
    throw Error(ErrorCode::kBadInput, "'{}' must be text or a number, but is {}", field->name,
                Excerpt(field->text));
  }
  return field->text;
}

bool IsDecimalId(std::string_view id) {
  return id.size() > 2 && (id.ends_with(".0") || id.ends_with(",0")) &&
         id.find_first_not_of("0123456789", id[0] == '-' ? 1 : 0) == id.size() - 2;
}

RowCollector::RowCollector(const ImportOptions& options)
    : epoch_unit_(options.epoch_unit),
      forgotten_(options.forgotten && !options.forgotten->empty() ? options.forgotten : nullptr) {
  if (options.date_order) day_first_ = options.date_order == DateOrder::kDayFirst;
  if (!options.drop.empty() || !options.hash.empty()) scrubber_.emplace(options, facts_.scrubbed);
}

ParsedTime RowCollector::ReadTime(const Field* field) const {
  // Most times are whole milliseconds of this era, which the parser has read already.
  if (field != nullptr && field->text.size() == 13 && field->number >= 1e12 &&
      field->number < 1e13 && field->is(Field::Kind::kNumber) && field->text[1] != '.' &&
      !epoch_unit_) {
    return {static_cast<int64_t>(field->number), 0, ParsedTime::Form::kEpoch, 3};
  }
  const std::string_view text = TextOf(field);
  if (text.empty()) throw Error(ErrorCode::kBadInput, "the event has no time");
  const std::optional<int> digits =
      epoch_unit_ ? std::optional(3 * static_cast<int>(*epoch_unit_)) : std::nullopt;
  std::optional<ParsedTime> time = ParseTime(text, digits, day_first_);
  // JSON may write 1.7092512e9. In a spreadsheet's 1.70925E+12, the last digits are lost.
  if (!time && field->is(Field::Kind::kNumber) && text.find('E') == std::string_view::npos) {
    time = ParseTime(fmt::format("{:.6f}", field->number), digits);
  }
  if (!time && ParseTime(text, digits, /*day_first=*/true)) {
    throw Error(ErrorCode::kBadInput,
                "\"{}\" in '{}' is ambiguous. Say which comes first, with --date-order dmy or "
                "--date-order mdy",
                Excerpt(text), field->name);
  }
  if (!time) {
    throw Error(ErrorCode::kBadInput,
                "\"{}\" in '{}' is not a time. Write one as 2024-03-01 09:30:00, or as a whole "
                "epoch number",
                Excerpt(text), field->name);
  }
  return *time;
}

void RowCollector::CountRow(std::string_view id) {
  ++rows_;
  facts_.has_plain_ids = facts_.has_plain_ids || (!id.empty() && !IsDecimalId(id));
}

bool RowCollector::Covers(std::string_view id, int64_t time, bool wall_clock) const {
  return forgotten_->Covers(id, time, wall_clock) ||
         (IsDecimalId(id) && forgotten_->Covers(id.substr(0, id.size() - 2), time, wall_clock));
}

bool RowCollector::IsForgotten(std::string_view id, int64_t instant) const {
  const auto covers = [&](std::string_view text) {
    return Covers(text, instant, /*wall_clock=*/false);
  };
  return forgotten_ && (covers(id) || (scrubber_ && covers(scrubber_->LinkedId(id))));
}

bool RowCollector::Covers(const NewRow& row, std::string_view id) const {
  // An old Mixpanel project's times are on the wall clock, but its processing times are not.
  const Field* processed = FindField(row.properties, kProcessingTime);
  if (processed != nullptr && processed->number > 0 && processed->number < 1e15 &&
      Covers(id, static_cast<int64_t>(processed->number), /*wall_clock=*/false)) {
    return true;
  }
  const bool utc = row.time_kind == TimeKind::kInstant || row.time_kind == TimeKind::kUsuallyUtc;
  return Covers(id, row.time.milliseconds, !utc);
}

void RowCollector::Add(BatchBuilder& builder, const NewRow& row) {
  NewRow scrubbed;
  if (scrubber_) {
    scrubbed = row;
    scrubber_->Scrub(scrubbed.id, row.id_column, scrubbed.properties);
  }
  if (forgotten_ && (Covers(row, row.id) || (scrubber_ && Covers(row, scrubbed.id)))) {
    ++facts_.forgotten_rows;
  } else {
    builder.Add(scrubber_ ? scrubbed : row);
  }
  CountRow(row.id);
}

void RowCollector::AddEvent(const NewRow& event) {
  if (event.name.empty()) throw Error(ErrorCode::kBadInput, "the event has no name");
  Add(events_, event);
  evidence_.Add(event.time, event.time_kind);
}

void RowCollector::AddMixpanelEvent(const NewRow& event) {
  AddEvent(event);
  const Field* processed = nullptr;
  bool may_link = event.name[0] == '$';
  for (const Field& field : event.properties) {
    if (field.name == kProcessingTime) processed = &field;
    may_link |= field.name == "$user_id";
  }
  if (processed != nullptr && processed->is(Field::Kind::kNumber) &&
      event.time_kind == TimeKind::kUsuallyUtc) {
    evidence_.AddProcessingTime(event.time.milliseconds, processed->number);
  }
  if (may_link) ReadLinks(event);
}

void RowCollector::Link(IdClaim::Kind kind, std::string_view from, std::string_view to,
                        int64_t time) {
  if (kind != IdClaim::Kind::kMapping &&
      (from == to || IsPlaceholderId(from) || IsPlaceholderId(to))) {
    return;
  }
  if (IsForgotten(from, time) || IsForgotten(to, time)) return;
  if (!scrubber_) return events_.Claim(kind, from, to, time);
  events_.Claim(kind, scrubber_->LinkedId(from), scrubber_->LinkedId(to), time);
}

void RowCollector::ReadLinks(const NewRow& event) {
  using Kind = IdClaim::Kind;
  const int64_t time = event.time.milliseconds;
  const auto id = [&](std::string_view name, std::string_view otherwise = {}) {
    const Field* field = FindField(event.properties, name);
    if (field == nullptr || field->is(Field::Kind::kNested)) return otherwise;
    return scrubber_ && scrubber_->Drops(name) ? otherwise : TextOf(field);
  };
  if (const std::string_view user = id("$user_id"); !user.empty()) {
    if (const std::string_view device = id("$device_id"); !IsPlaceholderId(device)) {
      Link(Kind::kDevice, device_.assign("$device:").append(device), user, time);
    }
  }
  if (event.name == "$identify") {
    Link(Kind::kIdentify, id("$anon_id", id("$anon_distinct_id")), id("$identified_id", event.id),
         time);
  } else if (event.name == "$create_alias") {
    Link(Kind::kAlias, event.id, id("alias"), time);
  } else if (event.name == "$merge") {
    const Field* list = FindField(event.properties, "$distinct_ids");
    if (list == nullptr || !list->is(Field::Kind::kNested)) return;
    const Value ids = ParseJson(list->text);
    const auto item = [&](std::string_view index) {
      const Value value = ids.Member(index);
      return value.is(Value::Kind::kString) ? value.text() : ToJson(value);
    };
    Link(Kind::kMerge, item("0"), item("1"), time);
  }
}

void RowCollector::AddProfile(std::string_view id, std::span<const Field> properties,
                              std::string_view id_column) {
  if (id.empty()) throw Error(ErrorCode::kBadInput, "the profile has no id");
  NewRow profile = {.id = id, .properties = properties, .id_column = id_column};
  if (const Field* last_seen = FindField(properties, "$last_seen")) {
    profile.time.milliseconds = ParseTime(last_seen->text, {}).value_or(ParsedTime()).milliseconds;
  }
  Add(people_, profile);
}

void RowCollector::AddTraits(std::string_view id, std::span<const Field> properties, int64_t time) {
  if (id.empty()) throw Error(ErrorCode::kBadInput, "the profile has no id");
  if (IsForgotten(id, time)) {
    ++facts_.forgotten_rows;
    return CountRow(id);
  }
  if (scrubber_) scrubber_->Scrub(id, "distinct_id", properties);
  BatchBuilder::CheckNames({.id = id, .properties = properties});
  for (const Field& field : properties) {
    facts_.SetTrait(id, {std::string(field.name), FieldJson(field), time});
  }
  CountRow(id);
}

std::vector<StagedBatch> RowCollector::Finish(Spill& spill) && {
  std::vector<StagedBatch> batches;
  for (BatchBuilder* builder : {&events_, &people_}) {
    if (!builder->empty()) batches.push_back(std::move(*builder).Finish(spill));
  }
  return batches;
}

}  // namespace quern
