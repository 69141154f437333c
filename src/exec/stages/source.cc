#include "exec/stages/source.h"

#include <algorithm>

#include "base/datetime.h"
#include "base/error.h"
#include "exec/expressions/column_tests.h"
#include "exec/expressions/predicates.h"
#include "exec/expressions/tabulation.h"
#include "exec/stages/join.h"
#include "store/indexes.h"

namespace quern {
namespace {

Shape StoredColumn(const Snapshot& snapshot, Table table, uint32_t base, uint32_t column,
                   int holds) {
  return Shape::Column(base + column, holds, snapshot.dictionary(table, column));
}

Shape UserColumn(const Snapshot& snapshot, uint32_t column) {
  return Shape::Column(column, kStrings | kVaried, &snapshot.users());
}

Shape Properties(Table table, uint32_t base) {
  return {.kind = Shape::Kind::kProperties, .column = base + kFirstProperty, .table = table};
}

Shape EventShape(const Snapshot& snapshot, Shape labels) {
  return Shape::Object({
      {"name", StoredColumn(snapshot, Table::kEvents, 0, kNameColumn, kStrings)},
      {"distinct_id", UserColumn(snapshot, kUserColumn)},
      {"labels", std::move(labels)},
      {"time", Shape::Column(kTimeColumn, kNumbers | kVaried)},
      {"sampling_factor", Shape::Column(kSamplingColumn, kNumbers)},
      {"dataset", Shape::Constant(Value::String("$mixpanel"))},
      {"properties", Properties(Table::kEvents, 0)},
  });
}

Shape ProfileShape(const Snapshot& snapshot, uint32_t base) {
  const Shape time = Shape::Column(base + kTimeColumn, kNumbers | kVaried);
  return Shape::Object({{"distinct_id", UserColumn(snapshot, base + kUserColumn)},
                        {"time", time},
                        {"last_seen", time},
                        {"properties", Properties(Table::kPeople, base)}});
}

bool UsesMember(const Usage& usage, const std::string& name) {
  return usage.whole || usage.computed_members || usage.members.contains(name);
}

// Sets `labels` to the array of the labels of the entries that match.
Transform Labeller(Context& context, const std::vector<SelectorEntry>& entries, const Shape& event,
                   uint32_t labels) {
  std::vector<Expression> tests;
  std::vector<Shape> matches;
  Value::Array texts;
  for (const SelectorEntry& entry : entries) {
    if (!entry.label) continue;
    tests.push_back(MatchAny(context, {&entry, 1}, SelectorScope::kEvent, event));
    matches.push_back(context.NewColumn(kBooleans));
    texts.push_back(Value::String(*entry.label));
  }
  const Expression list = TabulateValues(context, matches, [texts](std::span<const Value> matched) {
    Value::Array found;
    for (size_t i = 0; i < texts.size(); ++i) {
      if (matched[i].boolean()) found.push_back(texts[i]);
    }
    return Value::MakeArray(std::move(found));
  });
  return [=](ColumnBatch& batch) {
    ColumnBatch marks(batch.size());
    for (size_t i = 0; i < tests.size(); ++i) marks.Set(matches[i].column, tests[i](batch));
    batch.Set(labels, list(marks));
  };
}

// Stored rows are narrow, and a filter often leaves few. Reading whole records costs something for
// each column of each batch.
uint32_t BatchRows(const TaskEnvironment& environment) {
  constexpr size_t kManyProperties = 500;
  const bool wide = environment.snapshot->properties(Table::kEvents).size() > kManyProperties;
  if (environment.batch_rows != 0) return environment.batch_rows;
  return environment.rows_per_batch() * (wide ? 8 : 2);
}

// The names to keep, if every entry has one.
std::optional<std::vector<std::string>> NamesOf(const std::vector<SelectorEntry>& entries) {
  std::vector<std::string> names;
  for (const SelectorEntry& entry : entries) {
    if (!entry.event) return {};
    names.push_back(*entry.event);
  }
  return names.empty() ? std::nullopt : std::optional(names);
}

}  // namespace

void ApplyAll(const std::vector<Transform>& transforms, ColumnBatch& batch) {
  for (const Transform& transform : transforms) {
    if (batch.size() == 0) return;
    transform(batch);
  }
}

SourceReader::SourceReader(Context& context, const Source& source, const Pushdown& pushdown,
                           const Usage& usage, bool by_user)
    : snapshot_(context.snapshot()),
      source_(source),
      scan_{.table = source.kind == Source::Kind::kPeople ? Table::kPeople : Table::kEvents,
            .from = source.from,
            .to = source.to,
            .names = pushdown.has_selectors ? std::nullopt : NamesOf(source.event_selectors),
            .tests = pushdown.events,
            .by_user = by_user || source.kind == Source::Kind::kJoin,
            .needed = pushdown.needed,
            .batch_rows = BatchRows(context.environment()),
            .split_rows = context.environment().split_rows} {
  source_.lone_events = pushdown.lone_events;
  source_.lone_profiles = pushdown.lone_profiles;
  const Shape profile = ProfileShape(snapshot_, 0);
  if (!pushdown.profiles.empty()) profile_steps_.push_back(KeepPassing(pushdown.profiles));
  if (!pushdown.has_selectors) {
    event_steps_.push_back(KeepWhere(MatchAny(
        context, source.event_selectors, SelectorScope::kEvent, EventShape(snapshot_, Shape()))));
  }
  if (!source.user_selectors.empty()) {
    profile_steps_.push_back(
        KeepWhere(MatchAny(context, source.user_selectors, SelectorScope::kProfile, profile)));
  }
  if (source.kind != Source::Kind::kJoin) {
    shape_ = source.kind == Source::Kind::kEvents ? BindEvents(context, usage) : profile;
  } else {
    const auto event_usage = usage.members.find("event");
    const bool partly_used = !usage.computed_members && event_usage != usage.members.end();
    const Shape event = BindEvents(context, partly_used ? event_usage->second : usage);
    const Shape user = ProfileShape(snapshot_, kProfileColumns);
    shape_ = Shape::Object({
        {"distinct_id", UserColumn(snapshot_, kJoinUserColumn)},
        {"event", source_.lone_profiles ? Shape::Optional(kHasEventColumn, event, {}) : event},
        {"user", source_.lone_events ? Shape::Optional(kHasProfileColumn, user, {}) : user},
    });
  }
  if (!source.join_selectors.empty()) {
    join_steps_.push_back(
        KeepWhere(MatchAny(context, source.join_selectors, SelectorScope::kJoin, shape_)));
  }
  splits_ = snapshot_.Splits(scan_);
}

Shape SourceReader::BindEvents(Context& context, const Usage& usage) {
  const std::vector<SelectorEntry>& entries = source_.event_selectors;
  Shape plain = EventShape(snapshot_, Shape::Constant(Value::MakeArray({})));
  if (!UsesMember(usage, "labels") ||
      std::ranges::none_of(entries, [](const auto& entry) { return entry.label.has_value(); })) {
    return plain;
  }
  const Shape labels = context.NewColumn(kObjects);
  event_steps_.push_back(Labeller(context, entries, plain, labels.column));
  return EventShape(snapshot_, labels);
}

std::vector<uint64_t> SourceReader::SplitRows() const {
  std::vector<uint64_t> rows(splits_.size());
  std::ranges::transform(splits_, rows.begin(), &Split::rows);
  return rows;
}

std::string SourceReader::Describe() const {
  const Source all;
  const bool selects = !source_.event_selectors.empty() || !source_.user_selectors.empty() ||
                       !source_.join_selectors.empty();
  return fmt::format("scan: native, {} {}{}{}{}{}{}", splits_.size(),
                     splits_.size() == 1 ? "task" : "tasks", scan_.by_user ? ", by user" : "",
                     source_.from == all.from ? "" : ", from " + FormatDate(source_.from),
                     source_.to == all.to ? "" : ", to " + FormatDate(source_.to - 1),
                     selects ? ", with selectors" : "",
                     scan_.needed.empty() ? "" : ", skipping events that the reducer ignores");
}

ColumnBatch SourceReader::ReadProfiles(uint32_t first_user, uint32_t end_user) const {
  ColumnBatch profiles(snapshot_.Profiles(first_user, end_user));
  ApplyAll(profile_steps_, profiles);
  return profiles;
}

uint64_t SourceReader::Read(const TaskInput& task, const TakeBatch& take) {
  uint64_t count = 0;
  Scan scan = scan_;
  ColumnBatch profiles;
  if (source_.kind == Source::Kind::kJoin && !source_.lone_events) {
    scan.choose_users = [&](uint32_t first_user, uint32_t end_user) {
      profiles = ReadProfiles(first_user, end_user);
      return profiles.Column(kUserColumn).codes;
    };
  }
  const std::unique_ptr<Cursor> cursor = snapshot_.Read(scan, splits_.at(task.index));
  while (std::optional<RowBatch> rows = cursor->Next()) {
    ColumnBatch batch(std::move(rows->rows));
    count += batch.size();
    if (scan_.by_user && scan_.table == Table::kEvents) {
      batch.set_users({std::move(rows->users), std::move(rows->starts)});
    } else if (scan_.by_user) {
      batch.set_users({batch.Column(kUserColumn).codes, Sequence(batch.size() + 1)});
    }
    ApplyAll(scan_.table == Table::kEvents ? event_steps_ : profile_steps_, batch);
    if (source_.kind == Source::Kind::kJoin) {
      if (!scan.choose_users) profiles = ReadProfiles(rows->first_user, rows->end_user);
      batch = Join(snapshot_, std::move(batch), profiles, source_.lone_profiles);
      ApplyAll(join_steps_, batch);
    }
    if (!take(std::move(batch))) break;
  }
  return count;
}

}  // namespace quern
