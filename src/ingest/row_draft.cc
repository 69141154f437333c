#include "ingest/row_draft.h"

#include <algorithm>

namespace quern {

bool HasAll(const Record& record, FieldNames names) {
  return std::ranges::all_of(
      names, [&](std::string_view name) { return FindField(record.fields, name) != nullptr; });
}

const Field* FirstValue(std::span<const Field> fields, FieldNames names) {
  for (const std::string_view name : names) {
    const Field* field = FindField(fields, name);
    if (field != nullptr && !field->nullish() && !field->text.empty()) return field;
  }
  return nullptr;
}

void RowDraft::Start() {
  properties_.clear();
  used_parsers_ = 0;
  if (!texts_.empty()) texts_.clear();
}

std::optional<std::span<const Field>> RowDraft::Open(const Field* field) {
  if (field == nullptr || !(field->text.starts_with('{') || field->text.starts_with('[')))
    return {};
  if (used_parsers_ == parsers_.size()) parsers_.emplace_back();
  return parsers_[used_parsers_++].ParseMembers(field->text);
}

std::optional<std::span<const Field>> RowDraft::PropertiesOf(const Record& record) {
  if (record.has_properties) return record.properties;
  const Field* field = FirstValue(record.fields, {"properties", "$properties"});
  return field != nullptr && field->text.starts_with('{') ? Open(field) : std::nullopt;
}

void RowDraft::Add(std::span<const Field> fields) {
  properties_.insert(properties_.end(), fields.begin(), fields.end());
}

void RowDraft::AddBeside(Field field, std::string_view prefix) {
  if (field.is(Field::Kind::kMissing)) return;
  while (FindField(properties_, field.name) != nullptr) {
    field.name = texts_.emplace_back(prefix).append(field.name);
  }
  properties_.push_back(field);
}

void RowDraft::AddOthers(const Record& record, FieldNames except, std::string_view prefix) {
  for (Field field : record.fields) {
    if (std::ranges::find(except, field.name) != except.end()) continue;
    if (field.is(Field::Kind::kString) && field.name.ends_with("properties") &&
        field.text.starts_with('{')) {
      const Field list = Json(field.name, fmt::format("[{}]", field.text));
      field = Members(&list).front();
      field.name = list.name;
    }
    AddBeside(field, prefix);
  }
}

Field RowDraft::Json(std::string_view name, std::string json) {
  return {name, Field::Kind::kNested, texts_.emplace_back(std::move(json))};
}

void RowDraft::SetKey(const Field* key) {
  const std::string_view text = TextOf(key);
  if (text.empty()) return;
  const auto own = std::ranges::find(properties_, kInsertId, &Field::name);
  if (own != properties_.end()) {
    Field sent = *own;
    properties_.erase(own);
    sent.name = "insert_id";
    AddBeside(sent, "_");
  }
  properties_.push_back({kInsertId, Field::Kind::kString, text});
}

NewRow RowDraft::Event(const Record& record, const Field* user, std::string_view name,
                       const Field* time, TimeKind usual) {
  if (const std::optional<std::string>& column = options_.user_column) {
    if (user != nullptr && user->name != *column) AddBeside(*user, "_");
    user = FindField(record.fields, *column);
    if (user == nullptr) user = FindField(properties_, *column);
    InputFacts& facts = rows_.facts();
    (user != nullptr || column->empty() ? facts.has_user_column : facts.lacks_user_column) = true;
  }
  NewRow event = {TextOf(user), options_.event_name ? *options_.event_name : name,
                  rows_.ReadTime(time)};
  event.time_kind = KindOf(event.time, usual);
  event.id_column = user != nullptr ? user->name : "";
  event.properties = properties_;
  return event;
}

}  // namespace quern
