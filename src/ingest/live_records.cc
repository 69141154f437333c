#include "ingest/live_records.h"

#include <absl/strings/ascii.h>

#include <algorithm>

#include "base/datetime.h"
#include "base/json.h"
#include "ingest/cell_json.h"
#include "ingest/links.h"
#include "ingest/vendors/vendor.h"

namespace quern {
namespace {

using Kind = Field::Kind;
using Operation = ProfileUpdate::Operation;

constexpr size_t kMostRecords = 2000;
constexpr size_t kLongestRecord = 1 << 20;
constexpr size_t kMostStrictProperties = 254;
constexpr size_t kLongestInsertId = 36;
constexpr int64_t kStartOf1971 = 365 * kDayMs;

constexpr std::array<std::pair<std::string_view, Operation>, 8> kOperations = {{
    {"$set", Operation::kSet},
    {"$set_once", Operation::kSetOnce},
    {"$add", Operation::kAdd},
    {"$append", Operation::kAppend},
    {"$union", Operation::kUnion},
    {"$remove", Operation::kRemove},
    {"$unset", Operation::kUnset},
    {"$delete", Operation::kDelete},
}};

class Refusal : public std::runtime_error {
 public:
  Refusal(std::string_view field, std::string_view fault)
      : std::runtime_error(fmt::format("'{}' is invalid: {}", field, fault)), field(field) {}

  std::string field;
};

void Require(bool holds, std::string_view field, std::string_view fault) {
  if (!holds) throw Refusal(field, fault);
}

// Turns a kBadInput error from `read` into a refusal of `field`.
template <typename Read>
auto Blaming(std::string_view field, Read read) {
  try {
    return read();
  } catch (const Error& error) {
    if (error.code() != ErrorCode::kBadInput) throw;
    throw Refusal(field, error.what());
  }
}

std::string_view Text(std::span<const Field> fields, std::string_view name, std::string_view path) {
  const std::string_view text = Blaming(path, [&] { return TextOf(FindField(fields, name)); });
  Require(text.size() <= BatchBuilder::kLongestName, path, "it is too long");
  return text;
}

bool IsSet(const Field* flag) {
  return flag != nullptr && !flag->is(Kind::kFalse) && !flag->text.empty() && flag->text != "0";
}

WriteResult ForEachRecord(std::string_view json, const std::function<void(const Record&)>& read) {
  WriteResult result;
  JsonRecordParser parser;
  size_t index = 0;
  const bool closed = ForEachJsonItem(json, [&](std::string_view item) {
    if (index == kMostRecords) {
      throw Error(ErrorCode::kSizeLimit, "a request may have at most {} records", kMostRecords);
    }
    const Record& record = parser.Parse(item);
    try {
      Require(item.size() <= kLongestRecord, "properties", "a record may take at most 1 MB");
      read(record);
      ++result.accepted;
    } catch (const Refusal& refusal) {
      const Field* id = FindField(record.properties, kInsertId);
      result.failed.push_back(
          {index, std::string(id != nullptr ? id->text : ""), refusal.field, refusal.what()});
    }
    ++index;
  });
  if (!closed) throw Error(ErrorCode::kBadInput, "malformed JSON: the brackets do not match");
  return result;
}

void CheckStrictly(const NewRow& event, std::span<const Field> all, int64_t now) {
  Require(event.time.milliseconds >= kStartOf1971 && event.time.milliseconds <= now + kHourMs,
          "properties.time", "it must be from 1971 to an hour from now");
  const Field* id = FindField(all, "distinct_id");
  Require(!event.id.empty() || (id != nullptr && !id->nullish()), "properties.distinct_id",
          "it is missing");
  Require(event.id.empty() || !IsPlaceholderId(event.id), "properties.distinct_id",
          "it is a placeholder that many users would share");
  const std::string_view insert_id = Text(all, kInsertId, "properties.$insert_id");
  const auto allowed = [](char c) { return absl::ascii_isalnum(c) || c == '-'; };
  Require(!insert_id.empty() && insert_id.size() <= kLongestInsertId &&
              std::ranges::all_of(insert_id, allowed),
          "properties.$insert_id", "it must be 1 to 36 letters, digits and hyphens");
  Require(all.size() <= kMostStrictProperties, "properties", "there must be fewer than 255");
}

void ReadOperands(const Field& argument, JsonRecordParser& parser, Scrubber& scrubber,
                  ProfileUpdate& update) {
  if (update.operation == Operation::kDelete) return;
  if (update.operation == Operation::kUnset) {
    const Value names = ParseJson(FieldJson(argument));
    for (const Value& name : names.is(Value::Kind::kArray) ? names.items() : Value::Array{names}) {
      Require(name.is(Value::Kind::kString), argument.name, "it must be a list of names");
      update.operands.emplace_back(name.text(), "");
    }
    return;
  }
  Require(argument.is(Kind::kNested) && argument.text.starts_with('{'), argument.name,
          "it must be an object");
  const std::vector<Field> given =
      Blaming(argument.name, [&] { return parser.ParseMembers(argument.text); });
  const bool adds = update.operation == Operation::kAdd;
  for (const Field& field : given) {
    Require(field.name.size() <= BatchBuilder::kLongestName, argument.name, "a name is too long");
    Require(!adds || field.is(Kind::kNumber), argument.name, "its values must be numbers");
  }
  std::string_view id = update.id;
  std::span<const Field> fields = given;
  scrubber.Scrub(id, "distinct_id", fields);
  for (const Field& field : fields) {
    // A hash cannot be added.
    if (!adds || field.is(Kind::kNumber))
      update.operands.emplace_back(field.name, FieldJson(field));
  }
}

}  // namespace

WriteResult ReadLiveEvents(std::string_view json, const WriteRules& rules, RowCollector& rows) {
  const int64_t now = rules.now.value_or(CurrentTime());
  std::vector<Field> properties;
  std::string device;
  return ForEachRecord(json, [&](const Record& record) {
    const std::span<const Field> all = record.properties;
    Require(!rules.check_token || rules.check_token(Text(all, "token", "properties.token")),
            "properties.token", "it is not this project's token");
    NewRow event = {Text(all, "distinct_id", "properties.distinct_id"),
                    Text(record.fields, "event", "event"),
                    {now},
                    TimeKind::kInstant};
    Require(!event.name.empty(), "event", "it is missing");
    if (event.id.empty()) event.id = Text(all, "$user_id", "properties.$user_id");
    if (event.id.empty()) {
      const std::string_view id = Text(all, "$device_id", "properties.$device_id");
      if (!id.empty()) event.id = device.assign("$device:").append(id);
    }
    const Field* time = FindField(all, "time");
    if ((time != nullptr && !time->nullish()) || rules.require_time || rules.strict) {
      event.time = Blaming("properties.time", [&] { return rows.ReadTime(time); });
      Require(event.time.form != ParsedTime::Form::kEitherWay, "properties.time",
              "it is ambiguous");
    }
    if (rules.strict) CheckStrictly(event, all, now);
    if (IsSet(FindField(all, "$ignore"))) return;
    properties.clear();
    std::ranges::copy_if(all, std::back_inserter(properties),
                         [](const Field& field) { return !IsReservedProperty(field.name); });
    event.properties = properties;
    Blaming("properties", [&] { rows.AddMixpanelEvent(event); });
  });
}

WriteResult ReadProfileUpdates(std::string_view json, const WriteRules& rules,
                               const ImportOptions& scrubbing,
                               std::vector<ProfileUpdate>& updates) {
  const int64_t now = rules.now.value_or(CurrentTime());
  std::set<std::string> used;
  Scrubber scrubber(scrubbing, used);
  JsonRecordParser parser;
  return ForEachRecord(json, [&](const Record& record) {
    const std::span<const Field> fields = record.fields;
    Require(!rules.check_token || rules.check_token(Text(fields, "$token", "$token")), "$token",
            "it is not this project's token");
    ProfileUpdate update = {std::string(Text(fields, "$distinct_id", "$distinct_id"))};
    Require(!update.id.empty(), "$distinct_id", "it is missing");
    update.ignore_alias = IsSet(FindField(fields, "$ignore_alias"));
    if (!IsSet(FindField(fields, "$ignore_time"))) {
      update.seen =
          ParseTime(Text(fields, "$time", "$time"), {}).value_or(ParsedTime{now}).milliseconds;
    }
    std::vector<ProfileUpdate> steps;
    for (const auto& [name, operation] : kOperations) {
      const Field* argument = FindField(fields, name);
      if (argument == nullptr) continue;
      update.operation = operation;
      ReadOperands(*argument, parser, scrubber, steps.emplace_back(update));
      steps.back().id = scrubber.LinkedId(update.id);
    }
    Require(!steps.empty(), "$set", "the record has no operation");
    std::ranges::move(steps, std::back_inserter(updates));
  });
}

}  // namespace quern
