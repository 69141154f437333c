#include "ingest/mixpanel.h"

#include <array>

namespace quern {
namespace {

// A pipeline's columns, and the properties that they were made from.
constexpr std::array<std::pair<std::string_view, std::string_view>, 3> kPipelineColumns = {
    {{"insert_id", kInsertId}, {"device_id", "$device_id"}, {"user_id", "$user_id"}}};

const Field* FindEither(std::span<const Field> first, std::span<const Field> second,
                        std::string_view name) {
  const Field* found = FindField(first, name);
  return found != nullptr ? found : FindField(second, name);
}

}  // namespace

void CopyEventProperties(std::span<const Field> all, std::vector<Field>& out) {
  out.clear();
  for (const Field& field : all) {
    if (field.name != "time" && field.name != "distinct_id" && field.name != "token") {
      out.push_back(field);
    }
  }
}

const std::vector<Field>* MixpanelReader::PropertiesOf(const Record& record) {
  if (record.has_properties) return &record.properties;
  const Field* text = FindField(record.fields, "properties");
  if (text == nullptr || !text->is(Field::Kind::kString) || !text->text.starts_with('{')) {
    return nullptr;
  }
  return &text_parser_.ParseMembers(text->text);
}

bool MixpanelReader::Read(const Record& record) {
  const std::vector<Field>* properties = PropertiesOf(record);
  for (const std::string_view key : {"event", "event_name", "name"}) {
    const Field* name = properties != nullptr ? FindField(record.fields, key) : nullptr;
    if (name == nullptr) continue;
    // Other vendors also have a name and properties, but call the time something else.
    if (FindEither(*properties, record.fields, "time") == nullptr &&
        FindField(*properties, "distinct_id") == nullptr) {
      return false;
    }
    ReadEvent(record, *properties, *name);
    return true;
  }
  if (const Field* resolved = FindField(record.fields, "resolved_distinct_id")) {
    rows_.AddMapping(TextOf(FindField(record.fields, "distinct_id")), TextOf(resolved));
    return true;
  }
  const Field* results = FindField(record.fields, "results");
  if (results != nullptr && results->is(Field::Kind::kNested) &&
      (record.fields.size() == 1 || FindField(record.fields, "page") != nullptr ||
       FindField(record.fields, "session_id") != nullptr || results->text.starts_with("[{\"$"))) {
    ReadPage(results->text);
    return true;
  }
  const Field* error = FindField(record.fields, "error");
  if (error != nullptr && (record.fields.size() == 1 || FindField(record.fields, "request"))) {
    throw Error(ErrorCode::kBadInput,
                "the export is incomplete: it holds the error \"{}\". Download it again",
                Excerpt(error->text));
  }
  return ReadProfile(record);
}

void MixpanelReader::ReadEvent(const Record& record, std::span<const Field> properties,
                               const Field& name) {
  const bool raw = name.name == "event";
  const auto find = [&](std::string_view key) {
    return raw ? FindEither(properties, record.fields, key)
               : FindEither(record.fields, properties, key);
  };
  NewRow event = {TextOf(find("distinct_id")), TextOf(&name), rows_.ReadTime(find("time"))};
  // JQL gives the project's wall clock, and pipelines UTC.
  event.time_kind =
      KindOf(event.time, name.name == "name" ? TimeKind::kUsuallyLocal : TimeKind::kUsuallyUtc);
  const Field* sampling = FindField(record.fields, "sampling_factor");
  if (sampling != nullptr && sampling->number > 0) event.sampling_factor = sampling->number;

  CopyEventProperties(properties, properties_);
  for (const auto& [column, property] : kPipelineColumns) {
    const Field* field = FindField(record.fields, column);
    if (field == nullptr || field->text.empty() || FindField(properties, property)) continue;
    properties_.emplace_back(*field).name = property;
  }
  event.properties = properties_;
  rows_.AddEvent(event);
}

bool MixpanelReader::ReadProfile(const Record& record) {
  const Field* id = FindField(record.fields, "$distinct_id");
  if (id == nullptr) id = FindField(record.fields, "distinct_id");
  const std::vector<Field>* properties = PropertiesOf(record);
  if (id == nullptr || properties == nullptr) return false;
  rows_.AddProfile(TextOf(id), *properties);
  return true;
}

void MixpanelReader::ReadPage(std::string_view results) {
  // The good profiles of a page count even if the page is rejected for a bad one.
  std::optional<Error> fault;
  ForEachJsonItem(results, [&](std::string_view item) {
    try {
      if (ReadProfile(page_parser_.Parse(item))) return;
      throw Error(ErrorCode::kBadInput, "a page of profiles holds \"{}\"", Excerpt(item));
    } catch (const Error& error) {
      if (!fault || error.code() != ErrorCode::kBadInput) fault = error;
    }
  });
  if (fault) throw Error(*fault);
}

}  // namespace quern
