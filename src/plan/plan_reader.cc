#include "plan/plan_reader.h"

#include <algorithm>
#include <initializer_list>

#include "base/error.h"

namespace quern {
namespace {

// `names` are in the order of the enum.
template <typename Kind>
Kind ReadKind(const Value& data, std::initializer_list<std::string_view> names) {
  const auto* const found = std::ranges::find(names, data.Member("kind").text());
  Check(found != names.end(), "the runtime names a known kind");
  return static_cast<Kind>(found - names.begin());
}

// A missing list is empty.
template <typename Read>
auto ReadList(const Value& list, Read read) {
  std::vector<decltype(read(list))> items;
  if (list.nullish()) return items;
  for (const Value& item : list.items()) items.push_back(read(item));
  return items;
}

std::vector<double> ReadNumbers(const Value& list) {
  return ReadList(list, [](const Value& item) { return item.number(); });
}

// These leave `out` as it is if the value is missing.
template <typename Number>
void ReadNumber(const Value& value, Number& out) {
  if (!value.nullish()) out = static_cast<Number>(value.number());
}

void ReadBool(const Value& value, bool& out) {
  if (!value.nullish()) out = value.boolean();
}

std::optional<std::string> ReadText(const Value& value) {
  return value.nullish() ? std::nullopt : std::optional(value.text());
}

SelectorEntry ReadEntry(const Value& data) {
  return {ReadText(data.Member("event")), ReadText(data.Member("selector")).value_or(""),
          ReadText(data.Member("label"))};
}

Source ReadSource(const Value& data) {
  Source source{
      .kind = ReadKind<Source::Kind>(data, {"events", "people", "join", "reader", "extension"}),
      .event_selectors = ReadList(data.Member("event_selectors"), ReadEntry),
      .user_selectors = ReadList(data.Member("user_selectors"), ReadEntry),
      .join_selectors = ReadList(data.Member("join_selectors"), ReadEntry),
      .name = ReadText(data.Member("name")).value_or(""),
      .options = data.Member("options")};
  ReadNumber(data.Member("operator"), source.script_operator);
  ReadNumber(data.Member("splits"), source.splits);
  ReadNumber(data.Member("from"), source.from);
  ReadNumber(data.Member("to"), source.to);
  ReadBool(data.Member("lone_events"), source.lone_events);
  ReadBool(data.Member("lone_profiles"), source.lone_profiles);
  return source;
}

Reducer ReadReducer(const Value& data) {
  Reducer reducer{
      .kind = ReadKind<Reducer::Kind>(
          data, {"count", "null", "sampled_count", "sum", "avg", "min", "max", "numeric_summary",
                 "percentile", "percentiles", "unique", "collect", "any", "min_by", "max_by", "top",
                 "group_limits", "object_merge", "custom"}),
      .input = ReadAccessor(data.Member("input")),
      .percentiles = ReadNumbers(data.Member("percentiles")),
      .limits = {ReadNumbers(data.Member("parts"))}};
  ReadNumber(data.Member("total"), reducer.limits.total);
  ReadNumber(data.Member("callback"), reducer.callback);
  return reducer;
}

Step ReadStep(const Value& data) {
  Step step{.kind = ReadKind<Step::Kind>(
                data, {"filter", "map", "flatten", "flatMap", "mapBatch", "limit", "sortAsc",
                       "sortDesc", "reduce", "groupBy", "groupByUser", "mapReduce", "extension"}),
            .accessor = ReadAccessor(data.Member("accessor")),
            .keys = ReadList(data.Member("keys"), ReadAccessor),
            .reducers = ReadList(data.Member("reducers"), ReadReducer),
            .partition = ReadAccessor(data.Member("partition")),
            .name = ReadText(data.Member("name")).value_or(""),
            .options = data.Member("options")};
  step.by_user = step.kind == Step::Kind::kGroupByUser;
  if (!data.Member("combiner").nullish()) step.combiner = ReadReducer(data.Member("combiner"));
  ReadBool(data.Member("reducer_list"), step.reducer_list);
  ReadBool(data.Member("sorts_values"), step.sorts_values);
  ReadBool(data.Member("by_user"), step.by_user);
  ReadNumber(data.Member("operator"), step.script_operator);
  ReadNumber(data.Member("count"), step.count);
  return step;
}

}  // namespace

Plan ReadPlan(const Value& data) {
  return {ReadSource(data.Member("source")), ReadList(data.Member("steps"), ReadStep)};
}

Accessor ReadAccessor(const Value& data) {
  if (data.nullish()) return {};
  Accessor accessor{.kind = ReadKind<Accessor::Kind>(
                        data, {"path", "callback", "boundary_bucket", "size_bucket", "to_number",
                               "to_string", "to_boolean", "slice", "multiple_keys"}),
                    .path = ReadStrings(data.Member("path")),
                    .inputs = ReadList(data.Member("inputs"), ReadAccessor),
                    .numbers = ReadNumbers(data.Member("numbers"))};
  ReadNumber(data.Member("callback"), accessor.callback);
  return accessor;
}

std::vector<std::string> ReadStrings(const Value& list) {
  return ReadList(list, [](const Value& item) { return item.text(); });
}

}  // namespace quern
