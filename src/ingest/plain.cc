#include "ingest/plain.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "formats/text_reader.h"

namespace quern {
namespace {

using Role = PlainColumns::Role;

constexpr std::string_view kInvoiceLine = "Order Line";
constexpr std::array kRoles = {PlainColumns::kEvent, PlainColumns::kUser, PlainColumns::kTime};
constexpr std::array<std::string_view, 3> kFlags = {"--event", "--user", "--time"};
constexpr std::array<std::string_view, 3> kContents = {"event names", "user ids", "times"};

// For each role, names in lower case without punctuation, the surest first. Those in one string are
// equally likely.
constexpr std::array<std::array<std::string_view, 5>, 3> kUsualNames = {{
    {" event eventname ", " eventtype action activity ", " name ", " type "},
    {" distinctid ", " user userid customer customerid userpseudoid visitorid ", " id ",
     " uid clientid memberid playerid accountid ",
     " email useremail customeremail anonymousid deviceid "},
    {" time timestamp eventtime eventtimestamp datetime ts ", " createdat occurredat ",
     " date eventdate ", " invoicedate orderdate purchasedate transactiondate "},
}};

bool IsAmong(std::string_view name, std::string_view usual) {
  std::string word = " ";
  for (const char c : name) {
    if (c != '_' && c != ' ' && c != '-' && c != '$') word += absl::ascii_tolower(c);
  }
  return word.size() > 1 && usual.find(word + ' ') != std::string_view::npos;
}

size_t PlaceOf(std::span<const Field> fields, std::string_view usual) {
  return std::ranges::find_if(fields, [&](auto& field) { return IsAmong(field.name, usual); }) -
         fields.begin();
}

// There, `name` and `type` are a product's.
bool AreInvoiceLines(std::span<const Field> fields) {
  const auto has = [&](std::string_view usual) { return PlaceOf(fields, usual) < fields.size(); };
  return has(" invoice invoiceno invoiceid invoicenumber orderid orderno ordernumber order# "
             "invoice# ") &&
         has(" quantity qty ") && !has(kUsualNames[0][0]) && !has(kUsualNames[0][1]);
}

}  // namespace

PlainColumns::PlainColumns(const ImportOptions& options)
    : named_{options.event_column, options.user_column, options.time_column},
      needed_{!options.people && !options.event_name, options.user_column != "", !options.people},
      constant_name_(options.event_name) {}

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

bool PlainColumns::Claims(const Record& record, bool by_user) const {
  return std::ranges::any_of(kRoles, [&](Role role) {
    const std::optional<std::string>& name = named_[role];
    return name && (role == kUser) == by_user &&
           (FindField(record.fields, *name) || FindField(record.properties, *name));
  });
}

void PlainColumns::Take(Role role, std::vector<std::string_view> names) {
  if (taken_[role]) names.insert(names.begin(), *taken_[role]);
  names.erase(std::unique(names.begin(), names.end()), names.end());
  if (names.size() > 1) {
    throw Error(ErrorCode::kUsage, "either '{}' could hold the {}. Choose one with {}",
                fmt::join(names, "' or '"), kContents[role], kFlags[role]);
  }
  if (!names.empty()) taken_[role] = std::string(names[0]);
}

void PlainColumns::TakeForInvoiceLines() {
  invoice_lines_ = true;
  needed_[kEvent] = false;
  constant_name_ = kInvoiceLine;
}

void PlainColumns::Resolve(std::span<const Field> fields) {
  if (seen_.empty()) {
    std::vector<std::string> names;
    for (const Field& field : fields.first(std::min<size_t>(fields.size(), 40))) {
      names.push_back(Excerpt(field.name));
    }
    seen_ = fmt::format("'{}'", fmt::join(names, "', '"));
  }
  if (needed_[kEvent] && !named_[kEvent] && !taken_[kEvent] && AreInvoiceLines(fields)) {
    TakeForInvoiceLines();
  }
  for (const Role role : kRoles) {
    if (needed_[role] && !taken_[role]) Take(role, Candidates(role, fields));
  }
}

void PlainColumns::Merge(const PlainColumns& other) {
  if (seen_.empty()) seen_ = other.seen_;
  for (const Role role : kRoles) {
    if (other.taken_[role]) Take(role, {*other.taken_[role]});
  }
  if (other.invoice_lines_) TakeForInvoiceLines();
}

void PlainColumns::RequireComplete(bool anonymous) const {
  for (const Role role : kRoles) {
    if (!needed_[role] || taken_[role] || (anonymous && role == kUser)) continue;
    if (named_[role]) {
      throw Error(ErrorCode::kUsage, "there is no column '{}' for {}. The columns are {}",
                  *named_[role], kFlags[role], seen_);
    }
    constexpr std::array<std::string_view, 3> kOtherwise = {
        ", name every event with --event-name, import profiles with --people, or make events with "
        "--transform",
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
  if (invoice_lines_) choices.push_back(fmt::format("each row for an '{}'", kInvoiceLine));
  return choices.empty() ? "" : fmt::format("Took {}.", fmt::join(choices, ", "));
}

void PlainReader::Place(std::span<const Field> fields) {
  columns_.Resolve(fields);
  for (const Role role : kRoles) {
    const Field* field = columns_.Find(role, fields);
    places_[role] = field != nullptr ? field - fields.data() : fields.size();
  }
  // A warehouse's copy of Mixpanel's events has lost the $ of $insert_id.
  const size_t user = places_[PlainColumns::kUser];
  const bool copy = user < fields.size() && IsAmong(fields[user].name, " distinctid ") &&
                    FindField(fields, kInsertId) == nullptr;
  places_.back() = copy ? PlaceOf(fields, " insertid mpinsertid ") : fields.size();
}

void PlainReader::Read(const Record& record, std::optional<std::span<const Field>> properties) {
  std::span<const Field> fields = record.fields;
  if (properties) {
    all_.assign(properties->begin(), properties->end());
    std::ranges::copy_if(fields, std::back_inserter(all_),
                         [](const Field& field) { return field.name != "properties"; });
    fields = all_;
  }
  if (!placed_ || properties) Place(fields);
  placed_ = !properties;
  const auto [name, user, time, key] = places_;
  properties_.clear();
  for (size_t i = 0; i < fields.size(); ++i) {
    if (fields[i].is(Field::Kind::kMissing) || i == name || i == user || i == time) continue;
    properties_.push_back(fields[i]);
    if (i == key) properties_.back().name = kInsertId;
  }
  const auto at = [&](size_t place) { return place < fields.size() ? &fields[place] : nullptr; };
  const std::string_view id_column = user < fields.size() ? fields[user].name : "";
  if (options_.people) return rows_.AddProfile(TextOf(at(user)), properties_, id_column);
  const std::optional<std::string>& constant = columns_.constant_name();
  NewRow event = {TextOf(at(user)), constant ? *constant : TextOf(at(name)),
                  rows_.ReadTime(at(time))};
  event.time_kind = KindOf(event.time);
  event.properties = properties_;
  event.id_column = id_column;
  rows_.AddMixpanelEvent(event);
}

}  // namespace quern
