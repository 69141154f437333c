#include <fmt/format.h>

#include "base/datetime.h"
#include "base/json.h"
#include "base/units.h"
#include "cli/command.h"
#include "cloud/any_file_system.h"
#include "formats/result_writer.h"
#include "store/overview.h"

namespace quern {
namespace {

// Such as "number", or "string (3), null (1)".
Value TypeText(const Value& types) {
  std::string text;
  for (const auto& [type, count] : types.fields()) {
    text.append(text.empty() ? "" : ", ").append(type);
    if (types.fields().size() > 1)
      text += fmt::format(" ({})", FormatCount(static_cast<uint64_t>(count.number())));
  }
  return Value::String(text);
}

void PrintJson(const Overview& overview) { fmt::print("{}\n", ToJson(overview.ToValue())); }

void PrintTable(const Value& rows, std::string_view heading) {
  if (rows.items().empty()) return;
  fmt::print("\n");
  const auto table =
      MakeResultWriter(ResultFormat::kTable, [](std::string_view text) { fmt::print("{}", text); });
  for (const Value& row : rows.items()) {
    Value::Object cells = row.fields();
    for (auto& [name, value] : cells) {
      if (name == "types") value = TypeText(value);
      if (name == "name") name = heading;
    }
    table->Write(ToJson(Value::MakeObject(std::move(cells))) + '\n');
  }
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
  const Value all = overview.ToValue();
  PrintTable(all.Member("event_names"), "event");
  PrintTable(all.Member("event_properties"), "event property");
  PrintTable(all.Member("profile_properties"), "profile property");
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
