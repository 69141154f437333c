#include "ingest/plain.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "formats/text_reader.h"

namespace quern {
namespace {

using Role = PlainColumns::Role;

constexpr std::array kRoles = {PlainColumns::kEvent, PlainColumns::kUser, PlainColumns::kTime};
constexpr std::array<std::string_view, 3> kFlags = {"--event", "--user", "--time"};
constexpr std::array<std::string_view, 3> kContents = {"event names", "user ids", "times"};

// For each role, names in lower case without punctuation, the surest first. Those in one string are
// equally likely.
constexpr std::array<std::array<std::string_view, 3>, 3> kUsualNames = {{
    {" event eventname ", " eventtype action ", " name "},
    {" distinctid ", " user userid customer customerid userpseudoid visitorid ", " id "},
    {" time timestamp eventtime eventtimestamp datetime ts ", " createdat ", " date "},
}};

bool IsAmong(std::string_view name, std::string_view usual) {
  std::string word = " ";
  for (const char c : name) {
    if (c != '_' && c != ' ' && c != '-' && c != '$') word += absl::ascii_tolower(c);
  }
  return usual.find(word + ' ') != std::string_view::npos;
}

}  // namespace

PlainColumns::PlainColumns(const ImportOptions& options)
    : named_{options.event_column, options.user_column, options.time_column},
      needed_{!options.people && !options.event_name, options.user_column != "", !options.people} {}

std::vector<std::string_view> PlainColumns::Candidates(Role role,
                                                       std::span<const Field> fields) const {
  std::vector<std::string_view> found;
  const auto collect = [&](auto matches) {
    if (!found.empty()) return;
    for (const Field& field : fields) {
      if (matches(field.name)) found.push_back(field.name);
    }
  };
  if (named_[role]) {
    collect([&](std::string_view name) { return name == *named_[role]; });
    collect(
        [&](std::string_view name) { return absl::EqualsIgnoreCase(name, Trim(*named_[role])); });
    return found;
  }
  for (const std::string_view usual : kUsualNames[role]) {
    // In a table of events, `id` is the event's.
    if (usual == " id " && needed_[kTime]) continue;
    collect([&](std::string_view name) { return IsAmong(name, usual); });
  }
  return found;
}

int PlainColumns::Score(std::span<const Field> fields) const {
  return static_cast<int>(std::ranges::count_if(
      kRoles, [&](Role role) { return needed_[role] && !Candidates(role, fields).empty(); }));
}

bool PlainColumns::Claims(const Record& record) const {
  return std::ranges::any_of(named_, [&](const std::optional<std::string>& name) {
    return name && (FindField(record.fields, *name) || FindField(record.properties, *name));
  });
}

void PlainColumns::Take(Role role, std::string_view name) {
  if (taken_[role] && *taken_[role] != name) {
    throw Error(ErrorCode::kUsage, "either '{}' or '{}' could hold the {}. Choose one with {}",
                *taken_[role], name, kContents[role], kFlags[role]);
  }
  taken_[role] = name;
}

void PlainColumns::Resolve(std::span<const Field> fields) {
  if (seen_.empty()) {
    std::vector<std::string> names;
    for (const Field& field : fields.first(std::min<size_t>(fields.size(), 40))) {
      names.push_back(Excerpt(field.name));
    }
    seen_ = fmt::format("'{}'", fmt::join(names, "', '"));
  }
  for (const Role role : kRoles) {
    if (!needed_[role] || taken_[role]) continue;
    for (const std::string_view name : Candidates(role, fields)) Take(role, name);
  }
}

void PlainColumns::Merge(const PlainColumns& other) {
  if (seen_.empty()) seen_ = other.seen_;
  for (const Role role : kRoles) {
    if (other.taken_[role]) Take(role, *other.taken_[role]);
  }
}

void PlainColumns::RequireComplete(bool anonymous) const {
  for (const Role role : kRoles) {
    if (!needed_[role] || taken_[role] || (anonymous && role == kUser)) continue;
    if (named_[role]) {
      throw Error(ErrorCode::kUsage, "there is no column '{}' for {}. The columns are {}",
                  *named_[role], kFlags[role], seen_);
    }
    constexpr std::array<std::string_view, 3> kOtherwise = {
        ", name every event with --event-name, or import profiles with --people",
        ", or give --user '' if there is none", ", or import profiles with --people"};
    throw Error(ErrorCode::kUsage, "which of the columns {} holds the {}? Name it with {}{}", seen_,
                kContents[role], kFlags[role], kOtherwise[role]);
  }
}

std::string PlainColumns::Describe() const {
  std::vector<std::string> choices;
  for (const Role role : kRoles) {
    if (taken_[role] && !named_[role]) {
      choices.push_back(fmt::format("{} from '{}'", kContents[role], *taken_[role]));
    }
  }
  return choices.empty() ? "" : fmt::format("Took {}.", fmt::join(choices, ", "));
}

void PlainReader::Read(const Record& record) {
  std::span<const Field> fields = record.fields;
  if (record.has_properties) {
    all_ = record.properties;
    all_.insert(all_.end(), fields.begin(), fields.end());
    fields = all_;
  }
  columns_.Resolve(fields);
  const Field* name = columns_.Find(PlainColumns::kEvent, fields);
  const Field* user = columns_.Find(PlainColumns::kUser, fields);
  const Field* time = columns_.Find(PlainColumns::kTime, fields);
  properties_.clear();
  for (const Field& field : fields) {
    if (&field != name && &field != user && &field != time) properties_.push_back(field);
  }
  if (options_.people) return rows_.AddProfile(TextOf(user), properties_);
  NewRow event = {TextOf(user), options_.event_name ? *options_.event_name : TextOf(name),
                  rows_.ReadTime(time)};
  event.time_kind = KindOf(event.time);
  event.properties = properties_;
  rows_.AddEvent(event);
}

}  // namespace quern
