#include <simdjson.h>

#include <algorithm>

#include "base/error.h"
#include "base/json.h"
#include "files/file_sources.h"
#include "files/json_items.h"

namespace quern {
namespace {

namespace dom = simdjson::dom;

static_assert(TextReader::kPadding >= simdjson::SIMDJSON_PADDING);
constexpr size_t kSampleItems = 200;

// A member that the query reads. If it reads only members of that in turn, and the first records
// have objects there, those get columns and the object is never built.
struct Member {
  std::string name;
  // Its value. For one that is taken apart: whether it is there; the next says it is not null.
  size_t column = 0;
  std::vector<Member> parts;
};

// The query then runs again on whole records.
[[noreturn]] void ThrowUnlikeTheSample() {
  throw Error(ErrorCode::kScript, "a field that was an object in the first records no longer is");
}

class JsonSource final : public TextSource {
 public:
  JsonSource(Context& context, std::vector<InputFile> files, FileOptions options,
             const Usage& usage)
      : TextSource(context, std::move(files), std::move(options)) {
    const Value::Array sample = Sample();
    objects_ = sample.empty() || sample[0].is(Value::Kind::kObject);
    if (!objects_ && options_.file_field) {
      shape_ = Shape::Object(
          {{"value", columns_.Add(kAnything)}, {*options_.file_field, columns_.AddFileName()}});
    } else if (objects_ && NamesAllItReads(usage)) {
      Usage stored = usage;
      const bool named = options_.file_field && stored.members.erase(*options_.file_field) > 0;
      shape_ = AddMembers(stored, sample, members_.emplace());
      if (named) shape_.names.push_back(*options_.file_field);
      if (named) shape_.children.push_back(columns_.AddFileName());
    } else {
      shape_ = columns_.Add(kAnything | kVaried);
    }
  }

 private:
  Value::Array Sample() const {
    std::string head;
    for (size_t file = 0; file < files_.files().size() && Trim(head).empty(); ++file) {
      head = files_.Head(file);
    }
    JsonItems cutter(head, options_.format == "jsonl");
    const size_t whole = cutter.Cut(head, /*last=*/!head.empty());
    Value::Array sample;
    for (const std::string_view item : cutter.Items({head.data(), whole})) {
      if (sample.size() == kSampleItems) break;
      try {
        sample.push_back(ParseJson(item));
      } catch (const Error&) {
        continue;  // The task that reads it will say where it is.
      }
    }
    return sample;
  }

  Shape AddMembers(const Usage& usage, const Value::Array& objects, std::vector<Member>& members) {
    std::vector<std::pair<std::string, Shape>> fields;
    for (const auto& [name, used] : usage.members) {
      Value::Array values;
      for (const Value& object : objects) {
        if (Value value = object.Member(name); !value.nullish()) values.push_back(std::move(value));
      }
      Member& member = members.emplace_back(name, columns_.size());
      const auto is_object = [](const Value& value) { return value.is(Value::Kind::kObject); };
      if (used.members.empty() || !NamesAllItReads(used) || values.empty() ||
          !std::ranges::all_of(values, is_object)) {
        fields.emplace_back(name, columns_.Add(kAnything));
        continue;
      }
      const uint32_t present = columns_.Add(kBooleans).column;
      const uint32_t not_null = columns_.Add(kBooleans).column;
      flags_.insert(flags_.end(), {member.column, member.column + 1});
      Shape object =
          Shape::Optional(not_null, AddMembers(used, values, member.parts), Value::Null());
      fields.emplace_back(name, Shape::Optional(present, std::move(object), {}));
    }
    return Shape::Object(std::move(fields));
  }

  void ReadSplit(size_t split, const TakeBatch& take) override {
    // What is any deeper goes to ParseJson now, while its line is known.
    std::ignore = parser_.allocate(parser_.capacity(), /*max_depth=*/1000);
    std::shared_ptr<JsonItems> cutter;
    const auto recognise = [&](std::string_view head) {
      return TextLayout{cutter = std::make_shared<JsonItems>(head, options_.format == "jsonl")};
    };
    files_.Read(split, recognise, [&](const TextChunk& chunk) {
      for (std::span items = cutter->Items(chunk.text); !items.empty();) {
        const auto batch = items.first(std::min(items.size(), columns_.batch_rows()));
        items = items.subspan(batch.size());
        columns_.Start(batch.size());
        for (const size_t flag : flags_) {
          for (size_t row = 0; row < batch.size(); ++row) columns_[flag].SetBool(row, false);
        }
        size_t rows = 0;
        for (const std::string_view item : batch) rows += Add(chunk, item, rows) ? 1 : 0;
        if (!columns_.Send(rows, chunk.file, take)) return false;
      }
      return true;
    });
  }

  // Returns false for a record that is skipped.
  bool Add(const TextChunk& chunk, std::string_view item, size_t row) {
    if (objects_ && item[0] != '{') {
      Reject(chunk, item.data(),
             fmt::format("expected a JSON object, but found \"{}\"", Excerpt(item)));
      return false;
    }
    dom::element parsed;
    if (parser_.parse(item.data(), item.size(), /*realloc_if_needed=*/false).get(parsed)) {
      return AddSlowly(chunk, item, row);
    }
    if (members_) {
      Put(*members_, parsed.get_object().value_unsafe(), row);
    } else if (parsed.is_object() || parsed.is_array()) {
      PutWhole(item, chunk.file, row);
    } else {
      Put(columns_[0], parsed, row);
    }
    return true;
  }

  // JavaScript takes some text that the fast parser refuses: huge integers and lone surrogates.
  bool AddSlowly(const TextChunk& chunk, std::string_view item, size_t row) {
    Value value;
    try {
      value = ParseJson(item);
    } catch (const Error& error) {
      const bool cut = item[0] == '{' && !item.ends_with('}');
      const std::string reason =
          fmt::format("{}: {}", cut ? "malformed JSON, cut short" : error.what(), Excerpt(item));
      Reject(chunk, item.data(), IsUtf8(item) ? reason : kNotUtf8);
      return false;
    }
    if (members_) {
      Put(*members_, value, row);
    } else if (value.nested()) {
      PutWhole(item, chunk.file, row);
    } else {
      columns_[0].Set(row, std::move(value));
    }
    return true;
  }

  void PutWhole(std::string_view item, const std::string& file, size_t row) {
    if (!objects_ || !options_.file_field) return columns_[0].Set(row, Value::Json(item));
    std::string text(Trim(item.substr(0, item.size() - 1)));
    if (text.size() > 1) text += ',';
    AppendJsonString(*options_.file_field, text);
    AppendJsonString(file, text += ':');
    columns_[0].Set(row, Value::Json(text += '}'));
  }

  // Returns whether the member has parts to read.
  bool PutFlags(const Member& member, bool is_null, bool is_object, size_t row) {
    const bool repeated = columns_[member.column].code(row) == kTrueCode;
    if (repeated || (!is_null && !is_object)) ThrowUnlikeTheSample();
    columns_[member.column].SetBool(row, true);
    columns_[member.column + 1].SetBool(row, is_object);
    return is_object;
  }

  void Put(const std::vector<Member>& members, dom::object object, size_t row) {
    if (members.empty()) return;
    for (const auto [name, value] : object) {
      for (const Member& member : members) {
        if (!SameText(name, member.name)) continue;
        if (member.parts.empty()) {
          Put(columns_[member.column], value, row);
        } else if (PutFlags(member, value.is_null(), value.is_object(), row)) {
          Put(member.parts, value.get_object().value_unsafe(), row);
        }
        break;
      }
    }
  }

  void Put(const std::vector<Member>& members, const Value& object, size_t row) {
    for (const auto& [name, value] : object.fields()) {
      const auto member = std::ranges::find(members, name, &Member::name);
      if (member == members.end()) continue;
      if (member->parts.empty()) {
        columns_[member->column].Set(row, value);
      } else if (PutFlags(*member, value.nullish(), value.is(Value::Kind::kObject), row)) {
        Put(member->parts, value, row);
      }
    }
  }

  static void Put(ColumnBuilder& column, dom::element value, size_t row) {
    switch (value.type()) {
      case dom::element_type::STRING:
        return column.SetString(row, value.get_string().value_unsafe());
      case dom::element_type::BOOL:
        return column.SetBool(row, value.get_bool().value_unsafe());
      case dom::element_type::NULL_VALUE:
        return column.SetCode(row, kNullCode);
      case dom::element_type::ARRAY:
      case dom::element_type::OBJECT:
        return column.Set(row, Value::Json(simdjson::minify(value)));
      default:
        return column.SetNumber(row, value.get_double().value_unsafe());
    }
  }

  bool objects_ = true;                         // Whether every record must be an object.
  std::optional<std::vector<Member>> members_;  // Unset if records are read whole, into column 0.
  std::vector<size_t> flags_;                   // The columns that say whether an object is there.
  dom::parser parser_;
};

}  // namespace

std::shared_ptr<SourceInput> MakeJsonSource(Context& context, std::vector<InputFile> files,
                                            FileOptions options, const Usage& usage) {
  options.text.divisible = [divisible = options.text.divisible,
                            lines = options.format == "jsonl"](std::string_view head) {
    return (!divisible || divisible(head)) && JsonItems(head, lines).one_a_line();
  };
  return std::make_shared<JsonSource>(context, std::move(files), std::move(options), usage);
}

}  // namespace quern
