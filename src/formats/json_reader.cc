#include "formats/json_reader.h"

#include <simdjson.h>

#include <deque>

#include "base/error.h"
#include "base/json.h"
#include "formats/flat_json.h"
#include "formats/json_scan.h"

namespace quern {
namespace {

namespace ondemand = simdjson::ondemand;

static_assert(TextReader::kPadding >= simdjson::SIMDJSON_PADDING);
constexpr size_t kNone = std::string_view::npos;

[[noreturn]] void ThrowMalformed(std::string_view json, const simdjson::simdjson_error& error) {
  if (error.error() == simdjson::UTF8_ERROR) ThrowNotUtf8();
  if (error.error() == simdjson::MEMALLOC) throw std::bad_alloc();
  if (json.ends_with("terminated early")) RejectExportNotice("terminated early");
  for (const std::string_view word : {"NaN", "Infinity"}) {
    const size_t at = json.find(word);
    if (at == kNone || !json.substr(0, json.find_last_not_of(" -", at - 1) + 1).ends_with("\":"))
      continue;
    throw Error(ErrorCode::kBadInput, "{} is not JSON. Write null in its place", word);
  }
  const std::string_view what = error.what();
  throw Error(ErrorCode::kBadInput, "malformed JSON: {}",
              json.ends_with('}') ? what.substr(what.find(' ') + 1) : "the record is cut short");
}

// Goes through the whole items of `text`, and returns where the first unfinished one starts.
template <typename Use>
size_t ScanItems(std::string_view text, int& open_arrays, Use use) {
  for (size_t at = 0;;) {
    at = text.find_first_not_of(" \t\r\n,", at);
    if (at == kNone) return text.size();
    if (text[at] == '[' || text[at] == ']') {
      open_arrays += text[at++] == '[' ? 1 : -1;
      continue;
    }
    const size_t end = text[at] == '{' ? JsonValueEnd(text, at) : text.find('\n', at);
    if (end == kNone) return at;
    use(text.substr(at, end - at));
    at = end;
  }
}

// Returns whether to go on.
bool Deliver(std::string_view item, JsonRecordParser& parser, RecordSink& sink) {
  try {
    sink.Add(parser.ParsePadded(item));
    return true;
  } catch (const Error& error) {
    if (error.code() != ErrorCode::kBadInput) throw;
    return sink.Reject(item, error.what());
  }
}

class JsonLines final : public TextFormat {
 public:
  size_t Cut(std::string_view text, bool last) override {
    return last ? text.size() : text.rfind('\n') + 1;
  }
  void Parse(std::string_view chunk, RecordSink& sink) const override {
    JsonRecordParser parser;
    for (FlatJsonLines lines(chunk); !lines.done();) {
      if (const Record* record = lines.Parse()) {
        if (!sink.Offer(*record)) return;
        continue;
      }
      std::string_view line = Trim(lines.Skip());
      if (line.ends_with("},")) line.remove_suffix(1);
      if (!line.empty() && !Deliver(line, parser, sink)) return;
    }
  }
};

class JsonDocuments final : public TextFormat {
 public:
  size_t Cut(std::string_view text, bool last) override {
    if (last && text.empty() && open_arrays_ > 0) {
      throw Error(ErrorCode::kBadInput, "the file ends inside an array, so it is incomplete");
    }
    const size_t whole = ScanItems(text, open_arrays_, [](std::string_view) {});
    return last ? text.size() : whole;
  }
  void Parse(std::string_view chunk, RecordSink& sink) const override {
    JsonRecordParser parser;
    bool going = true;
    ForEachJsonItem(chunk,
                    [&](std::string_view item) { going = going && Deliver(item, parser, sink); });
  }

 private:
  int open_arrays_ = 0;
};

}  // namespace

std::unique_ptr<TextFormat> DetectJson(std::string_view head) {
  head = Trim(head);
  const std::string_view next = Trim(head.substr(head.empty() ? 0 : 1));
  if (head.starts_with('[') && (next.starts_with('{') || next.starts_with(']'))) {
    return std::make_unique<JsonDocuments>();
  }
  // Lines need no scan to be cut, and a broken one cannot swallow those after it.
  const std::string_view line = head.substr(0, head.find('\n'));
  const bool second_is_object = head.substr(line.size()).starts_with("\n{\"");
  if (!head.starts_with('{')) return second_is_object ? std::make_unique<JsonLines>() : nullptr;
  const size_t end = JsonValueEnd(line, 0);
  const bool lines = end == kNone ? second_is_object : line.find('{', end) == kNone;
  if (lines) return std::make_unique<JsonLines>();
  return std::make_unique<JsonDocuments>();
}

bool ForEachJsonItem(std::string_view text, const std::function<void(std::string_view)>& use) {
  int open_arrays = 0;
  const size_t whole = ScanItems(text, open_arrays, use);
  if (whole < text.size()) use(text.substr(whole));
  return open_arrays == 0;
}

void RejectExportNotice(std::string_view line) {
  if (line.size() > 500) return;
  if (line.find("terminated early") != kNone || line.find("ate limit") != kNone) {
    throw Error(ErrorCode::kBadInput, "the export is incomplete: it says \"{}\". Download it again",
                Excerpt(line));
  }
}

class JsonRecordParser::State {
 public:
  State() { std::ignore = checker_.allocate(1024, /*max_depth=*/512); }

  const Record& Parse(std::string_view text) {
    ondemand::document document = Start(text);
    for (auto member : document.get_object()) {
      ondemand::field field = std::move(member);
      const std::string_view name = Name(field);
      if ((name == "properties" || name == "$properties") &&
          field.value().type().value() == ondemand::json_type::object) {
        record_.has_properties = true;
        for (auto inner : field.value().get_object()) {
          ondemand::field property = std::move(inner);
          Read(Name(property), property.value(), record_.properties.emplace_back());
        }
      } else {
        Read(name, field.value(), record_.fields.emplace_back());
      }
    }
    if (!document.at_end()) throw simdjson::simdjson_error(simdjson::TRAILING_CONTENT);
    return record_;
  }

  const std::vector<Field>& ParseMembers(std::string_view text) {
    ondemand::document document = Start(text);
    if (text.starts_with('[')) {
      for (ondemand::value item : document.get_array()) {
        Read("", item, record_.fields.emplace_back());
      }
    } else {
      for (ondemand::field member : document.get_object()) {
        Read(Name(member), member.value(), record_.fields.emplace_back());
      }
    }
    if (!document.at_end()) throw simdjson::simdjson_error(simdjson::TRAILING_CONTENT);
    return record_.fields;
  }

 private:
  ondemand::document Start(std::string_view text) {
    record_.fields.clear();
    record_.properties.clear();
    record_.has_properties = false;
    record_.source = text;
    used_texts_ = 0;
    escapes_ = HasEscape(text);
    return parser_.iterate(text.data(), text.size(), text.size() + TextReader::kPadding);
  }

  static bool HasEscape(std::string_view text) { return text.find('\\') != kNone; }

  std::string_view Name(ondemand::field& field) {
    const std::string_view raw = field.escaped_key();
    return escapes_ && HasEscape(raw) ? field.unescaped_key(/*allow_replacement=*/true).value()
                                      : raw;
  }

  // Fills the field in place: copying a new one in would stall on the stores that made it.
  void Read(std::string_view name, ondemand::value& value, Field& field) {
    using Kind = Field::Kind;
    std::string_view token = value.raw_json_token();
    if (!token.empty() && token.back() <= ' ') token = Trim(token);
    field.name = name;
    switch (value.type()) {
      case ondemand::json_type::string:
        field.kind = Kind::kString;
        field.text = token.substr(1, token.size() - 2);
        // A value that is not consumed is skipped unchecked, along with what follows it.
        if (escapes_) {
          field.text = value.get_wobbly_string();
        } else {
          value.get_raw_json_string().value();
        }
        return;
      case ondemand::json_type::number:
        field.kind = Kind::kNumber;
        field.text = token;
        field.number = value.get_double();
        return;
      case ondemand::json_type::boolean:
        field.kind = value.get_bool() ? Kind::kTrue : Kind::kFalse;
        field.text = token;
        return;
      case ondemand::json_type::array:
      case ondemand::json_type::object:
        field.kind = Kind::kNested;
        field.text = Nested(value.raw_json());
        return;
      default:
        if (!value.is_null().value()) throw simdjson::simdjson_error(simdjson::TAPE_ERROR);
        field.kind = Kind::kNull;
    }
  }

  // The on-demand parser skips a nested value without checking it.
  std::string_view Nested(std::string_view json) {
    if (checker_.parse(json.data(), json.size(), /*realloc_if_needed=*/false).error()) {
      ParseJson(json);  // Slower, but it takes all that JavaScript does.
    }
    if (used_texts_ == texts_.size()) texts_.emplace_back();
    std::string& compact = texts_[used_texts_++];
    compact.resize(json.size() + TextReader::kPadding);
    size_t size = 0;
    if (const auto error = simdjson::minify(json.data(), json.size(), compact.data(), size)) {
      throw simdjson::simdjson_error(error);
    }
    return {compact.data(), size};
  }

  bool escapes_ = true;  // Whether the text has a backslash. Without one, strings need no copy.
  ondemand::parser parser_;
  simdjson::dom::parser checker_;
  Record record_;
  std::deque<std::string> texts_;
  size_t used_texts_ = 0;
};

JsonRecordParser::JsonRecordParser() : state_(std::make_unique<State>()) {}
JsonRecordParser::~JsonRecordParser() = default;

std::string_view JsonRecordParser::Pad(std::string_view text) {
  const size_t size = copy_.assign(Trim(text)).size();
  return {copy_.append(TextReader::kPadding, ' ').data(), size};
}

const Record& JsonRecordParser::Parse(std::string_view object) { return ParsePadded(Pad(object)); }

const std::vector<Field>& JsonRecordParser::ParseMembers(std::string_view json) {
  try {
    return state_->ParseMembers(Pad(json));
  } catch (const simdjson::simdjson_error& error) {
    ThrowMalformed(json, error);
  }
}

const Record& JsonRecordParser::ParsePadded(std::string_view object) {
  if (!object.starts_with('{')) {
    RejectExportNotice(object);
    throw Error(ErrorCode::kBadInput, "expected a JSON object, but found \"{}\"", Excerpt(object));
  }
  try {
    return state_->Parse(object);
  } catch (const simdjson::simdjson_error& error) {
    ThrowMalformed(object, error);
  }
}

}  // namespace quern
