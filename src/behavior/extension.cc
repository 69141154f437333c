#include "behavior/extension.h"

#include "behavior/analyses.h"

namespace quern {
namespace {

// For the script API to find the nearest name, these give all the store's names, or none if it has
// the wanted one.
Value OtherEventNames(const TaskEnvironment& environment, const Value& wanted) {
  const Dictionary& names = *environment.snapshot->dictionary(Table::kEvents, kNameColumn);
  if (names.Find(wanted.text())) return Value::MakeArray({});
  Value::Array all;
  for (uint32_t entry = 0; entry < names.size(); ++entry) {
    all.push_back(Value::String(names.Text(entry)));
  }
  return Value::MakeArray(std::move(all));
}

Value OtherPropertyNames(const TaskEnvironment& environment, const Value& wanted) {
  const Snapshot& snapshot = *environment.snapshot;
  const Table table = wanted.Member("profile").boolean() ? Table::kPeople : Table::kEvents;
  if (snapshot.FindProperty(table, wanted.Member("name").text())) return Value::MakeArray({});
  Value::Array all;
  for (const ColumnInfo& property : snapshot.properties(table)) {
    all.push_back(Value::String(property.name));
  }
  return Value::MakeArray(std::move(all));
}

Value Note(const TaskEnvironment& environment, const Value& text) {
  environment.notes.push_back(text.text());
  return {};
}

}  // namespace

void AddBehavior(Extensions& extensions) {
  extensions.steps.insert({{"funnel", BuildFunnel},
                           {"funnel summary", BuildFunnelSummary},
                           {"retention", BuildRetention},
                           {"retention summary", BuildRetentionSummary},
                           {"sessions", BuildSessions},
                           {"flows", BuildFlows},
                           {"path summary", BuildPathSummary},
                           {"step summary", BuildFlowStepSummary}});
  extensions.functions.insert({{"otherEventNames", OtherEventNames},
                               {"otherPropertyNames", OtherPropertyNames},
                               {"note", Note}});
}

}  // namespace quern
