#include "ingest/profile_updates.h"

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

#include "base/datetime.h"
#include "base/json.h"
#include "formats/json_reader.h"
#include "ingest/cell_json.h"
#include "store/segment_rows.h"
#include "store/string_reader.h"

namespace quern {
namespace {

using Operation = ProfileUpdate::Operation;

// A value that is not a list counts as a list of itself, so that nothing is lost.
Value::Array ListOf(const std::optional<std::string>& json) {
  const Value value = ParseJson(json.value_or("null"));
  if (value.is(Value::Kind::kArray)) return value.items();
  return value.nullish() ? Value::Array() : Value::Array{value};
}

// The new value of a property, or nothing if it is to have none.
std::optional<std::string> Combine(Operation operation, const std::optional<std::string>& old,
                                   const std::string& operand) {
  if (operation == Operation::kSet) return operand;
  if (operation == Operation::kSetOnce) return old.value_or(operand);
  if (operation == Operation::kUnset) return {};
  if (operation == Operation::kAdd) {
    const Value before = ParseJson(old.value_or("null"));
    if (before.nullish()) return operand;
    if (!before.is(Value::Kind::kNumber)) return old;
    return ToJson(Value::Number(before.number() + ParseJson(operand).number()));
  }
  Value::Array items = ListOf(old);
  if (operation == Operation::kAppend) {
    items.push_back(ParseJson(operand));
  } else if (operation == Operation::kRemove) {
    if (std::erase(items, ParseJson(operand)) == 0) return old;
  } else {
    const auto hash = [](const Value& value) { return value.Hash(); };
    std::unordered_set<Value, decltype(hash)> present(items.begin(), items.end());
    for (const Value& item : ListOf(operand)) {
      if (present.insert(item).second) items.push_back(item);
    }
  }
  return ToJson(Value::MakeArray(std::move(items)));
}

void Apply(Operation operation, const JsonProperties& operands, JsonProperties& properties) {
  std::unordered_map<std::string, size_t> places;
  for (const auto& [name, value] : properties) places.emplace(name, places.size());
  for (const auto& [name, operand] : operands) {
    const auto [place, added] = places.emplace(name, properties.size());
    if (added) properties.emplace_back(name, "");
    std::string& value = properties[place->second].second;
    value = Combine(operation, value.empty() ? std::nullopt : std::optional(value), operand)
                .value_or("");
  }
  std::erase_if(properties, [](const auto& property) { return property.second.empty(); });
}

}  // namespace

std::vector<ProfileUpdate> TraitUpdates(const InputFacts& facts) {
  std::vector<ProfileUpdate> updates;
  for (const auto& [id, traits] : facts.traits) {
    std::map<int64_t, JsonProperties> by_time;
    for (const Trait& trait : traits) by_time[trait.time].emplace_back(trait.name, trait.json);
    for (auto& [time, operands] : by_time) {
      updates.push_back(
          {.id = id, .operands = std::move(operands), .seen = time, .yields_to_later = true});
    }
  }
  std::ranges::sort(updates, {},
                    [](const auto& update) { return std::tie(update.seen, update.id); });
  return updates;
}

ProfileEditor::ProfileEditor(Transaction& transaction, const TimeZone& zone,
                             std::span<const ProfileUpdate> updates)
    : transaction_(transaction) {
  if (updates.empty()) return;
  std::vector<Profile*> targets;
  IdFinder& ids = transaction.ids();
  for (const ProfileUpdate& update : updates) targets.push_back(&Target(update, ids));
  FindStoredRows();
  ReadStoredProfiles();
  for (size_t i = 0; i < updates.size(); ++i) {
    const ProfileUpdate& update = updates[i];
    std::optional<JsonProperties>& properties = targets[i]->properties;
    if (update.operation == Operation::kDelete) {
      targets[i]->deleted = true;
      properties.reset();
      continue;
    }
    const bool only_removes =
        update.operation == Operation::kUnset || update.operation == Operation::kRemove;
    if (!properties && only_removes) continue;
    if (!properties) properties.emplace();
    if (update.seen) {
      const int64_t seen = *update.seen + int64_t{zone.OffsetAtInstant(*update.seen)} * 1000;
      const JsonProperties last_seen = {{"$last_seen", '"' + FormatDateTime(seen) + '"'}};
      const auto is_later = [&](const auto& old) {
        return old.first == last_seen[0].first && old.second > last_seen[0].second;
      };
      if (update.yields_to_later && std::ranges::any_of(*properties, is_later)) {
        Apply(Operation::kSetOnce, update.operands, *properties);
        continue;
      }
      Apply(Operation::kSet, last_seen, *properties);
    }
    Apply(update.operation, update.operands, *properties);
  }
}

ProfileEditor::Profile& ProfileEditor::Target(const ProfileUpdate& update, IdFinder& ids) {
  uint32_t id = ids.Find(update.id);
  if (id == kNoId) return profiles_[update.id];
  const bool merge_ids = transaction_.manifest().merge_ids;
  if (!update.ignore_alias) id = transaction_.identities().Canonical(id, merge_ids);
  Profile& profile = profiles_[std::string(ids.Text(id))];
  profile.id = id;
  return profile;
}

void ProfileEditor::FindStoredRows() {
  const Manifest& manifest = transaction_.manifest();
  const Identities& identities = transaction_.identities();
  std::unordered_map<uint32_t, Profile*> by_id;
  std::vector<bool> wanted(manifest.ids().size() + 1);
  for (auto& [text, profile] : profiles_) {
    by_id[profile.id] = &profile;
    wanted[profile.id] = true;
  }
  for (uint32_t position = 0; position < manifest.segments.size(); ++position) {
    if (manifest.segments[position].table != Table::kPeople) continue;
    const Segment segment(transaction_.files(), manifest, position);
    const Indexes ids = segment.run_ids();  // Each run of profiles is one row.
    for (uint32_t row = 0; row < ids.size(); ++row) {
      const uint32_t id = ids[row];
      const uint32_t owner = wanted[id] ? id : identities.Canonical(id, manifest.merge_ids);
      if (!wanted[owner] || segment.IsDeleted(row)) continue;
      by_id[owner]->stored.push_back(
          {position, row, id, segment.times().Read<double>({row, row + 1})[0]});
    }
  }
}

void ProfileEditor::ReadStoredProfiles() {
  // The row that queries show: the user's own, or else the one seen last.
  std::map<uint32_t, std::map<uint32_t, Profile*>> shown;
  for (auto& [text, profile] : profiles_) {
    if (profile.stored.empty()) continue;
    const StoredRow row = std::ranges::max(profile.stored, {}, [&](const StoredRow& other) {
      return std::tuple(other.id == profile.id, other.last_seen, other.segment);
    });
    shown[row.segment][row.row] = &profile;
    profile.properties.emplace();
  }
  const Manifest& manifest = transaction_.manifest();
  for (const auto& [position, by_row] : shown) {
    const Segment segment(transaction_.files(), manifest, position);
    Buffer<uint32_t> rows;
    for (const auto& [row, profile] : by_row) rows.push_back(row);
    for (const Cells& cells : SegmentRows(Slice::Of(segment, rows)).ReadCells(segment.columns())) {
      const StoredColumn& column = manifest.columns(Table::kPeople)[cells.column];
      const StringReader entries(transaction_.files(), column.dictionary);
      for (size_t cell = 0; cell < cells.size(); ++cell) {
        JsonProperties& properties = *by_row.at(rows[cells.row(cell)])->properties;
        AppendCellJson(
            cells, cell, [&](uint32_t entry) { return entries[entry]; },
            properties.emplace_back(column.info.name, "").second);
      }
    }
  }
}

void ProfileEditor::Collect(RowCollector& rows) const {
  JsonRecordParser parser;
  for (const auto& [id, profile] : profiles_) {
    if (!profile.properties) continue;
    std::string json = "{";
    for (const auto& [name, value] : *profile.properties) {
      AppendJsonString(name, json += json.size() > 1 ? "," : "");
      json.append(":").append(value);
    }
    rows.AddProfile(id, parser.ParseMembers(json + '}'));
  }
}

void ProfileEditor::DeleteRest() {
  std::map<uint32_t, Buffer<uint32_t>> rows;
  for (const auto& [id, profile] : profiles_) {
    for (const StoredRow& stored : profile.stored) {
      const bool replaced = profile.properties && stored.id == profile.id;
      if (profile.deleted && !replaced) rows[stored.segment].push_back(stored.row);
    }
  }
  for (auto& [segment, some] : rows) {
    std::ranges::sort(some);
    transaction_.Delete(segment, std::move(some));
  }
}

}  // namespace quern
