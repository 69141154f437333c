#include <fmt/format.h>

#include <array>

#include "base/datetime.h"
#include "base/json.h"
#include "base/units.h"
#include "cli/command.h"
#include "cloud/any_file_system.h"
#include "formats/result_writer.h"
#include "store/overview.h"

namespace quern {
namespace {

constexpr auto kTypes = std::to_array<std::pair<std::string_view, uint64_t ColumnInfo::*>>({
    {"string", &ColumnInfo::strings},
    {"number", &ColumnInfo::numbers},
    {"boolean", &ColumnInfo::booleans},
    {"date", &ColumnInfo::dates},
    {"nested", &ColumnInfo::nested},
    {"null", &ColumnInfo::nulls},
});

Value Count(uint64_t count) { return Value::Number(static_cast<double>(count)); }

Value Time(std::optional<int64_t> time) {
  return time ? Value::String(FormatDateTime(*time)) : Value::Null();
}

Value TypeCounts(const ColumnInfo& info) {
  Value::Object counts;
  for (const auto& [type, count] : kTypes) {
    if (info.*count > 0) counts.emplace_back(type, Count(info.*count));
  }
  return Value::MakeObject(std::move(counts));
}

// Such as "number", or "string (3), null (1)".
Value TypeText(const ColumnInfo& info) {
  std::string text;
  for (const auto& [type, count] : kTypes) {
    if (info.*count == 0) continue;
    text.append(text.empty() ? "" : ", ").append(type);
    if (info.*count < info.count()) text += fmt::format(" ({})", FormatCount(info.*count));
  }
  return Value::String(text);
}

Value PropertyRows(const std::vector<ColumnInfo>& properties, const char* heading,
                   Value (*types)(const ColumnInfo&)) {
  Value::Array rows;
  for (const ColumnInfo& info : properties) {
    rows.push_back(Value::MakeObject({{heading, Value::String(info.name)},
                                      {"count", Count(info.count())},
                                      {"types", types(info)}}));
  }
  return Value::MakeArray(std::move(rows));
}

Value EventRows(const Overview& overview, const char* heading) {
  Value::Array rows;
  for (const auto& [name, count] : overview.event_names) {
    rows.push_back(Value::MakeObject({{heading, Value::String(name)}, {"count", Count(count)}}));
  }
  return Value::MakeArray(std::move(rows));
}

void PrintJson(const Overview& overview) {
  const Value all = Value::MakeObject({
      {"events", Count(overview.events)},
      {"users", Count(overview.users)},
      {"profiles", Count(overview.profiles)},
      {"first_time", Time(overview.first_time)},
      {"last_time", Time(overview.last_time)},
      {"timezone", Value::String(overview.timezone)},
      {"merges_ids", Value::Bool(overview.merges_ids)},
      {"bytes", Count(overview.bytes)},
      {"event_names", EventRows(overview, "name")},
      {"event_properties", PropertyRows(overview.event_properties, "name", TypeCounts)},
      {"profile_properties", PropertyRows(overview.profile_properties, "name", TypeCounts)},
  });
  fmt::print("{}\n", ToJson(all));
}

void PrintTable(const Value& rows) {
  if (rows.items().empty()) return;
  fmt::print("\n");
  const auto table =
      MakeResultWriter(ResultFormat::kTable, [](std::string_view text) { fmt::print("{}", text); });
  for (const Value& row : rows.items()) table->Write(ToJson(row) + '\n');
  table->Finish();
}

void PrintTables(const Overview& overview) {
  fmt::print("Events     {}\nUsers      {}{}\nProfiles   {}\n", FormatCount(overview.events),
             FormatCount(overview.users), overview.merges_ids ? "" : " (ids are not merged)",
             FormatCount(overview.profiles));
  if (overview.first_time && overview.last_time) {
    fmt::print("Dates      {} to {}\n", FormatDate(*overview.first_time),
               FormatDate(*overview.last_time));
  }
  fmt::print("Time zone  {}\nOn disk    {}\n", overview.timezone, FormatSize(overview.bytes));
  PrintTable(EventRows(overview, "event"));
  PrintTable(PropertyRows(overview.event_properties, "event property", TypeText));
  PrintTable(PropertyRows(overview.profile_properties, "profile property", TypeText));
}

class InfoCommand : public Command {
  void Declare(Flags& flags) override {
    flags.Store(store_);
    flags.Choice<Printer>("--format", "How to show it; by default as tables", print_,
                          {{"table", PrintTables}, {"json", PrintJson}});
  }

  void Run() override { print_(Survey(AnyFileSystem(), store_)); }

  using Printer = void (*)(const Overview&);

  std::string store_;
  Printer print_ = PrintTables;
};

const bool kAdded =
    AddCommand<InfoCommand>("info", "List a store's events, properties, types and dates");

}  // namespace
}  // namespace quern
