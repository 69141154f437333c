#include "base/json.h"

#include <fmt/format.h>
#include <simdjson.h>

#include <cmath>
#include <cstring>

#include "base/datetime.h"
#include "base/error.h"
#include "base/text.h"

namespace quern {
namespace {

constexpr int kMaxDepth = 1000;

// The on-demand parser takes what JSON.parse takes and the DOM parser refuses: integers beyond 64
// bits and lone surrogates.
Value ToValue(simdjson::ondemand::value json, int depth) {
  if (depth > kMaxDepth) throw Error(ErrorCode::kBadInput, "JSON nested over {} deep", kMaxDepth);
  switch (json.type()) {
    case simdjson::ondemand::json_type::array: {
      Value::Array items;
      for (auto item : json.get_array()) items.push_back(ToValue(item.value(), depth + 1));
      return Value::MakeArray(std::move(items));
    }
    case simdjson::ondemand::json_type::object: {
      Value::Object fields;
      for (auto field : json.get_object()) {
        std::string name(field.unescaped_key(/*allow_replacement=*/true).value());
        fields.emplace_back(std::move(name), ToValue(field.value(), depth + 1));
      }
      return Value::MakeObject(std::move(fields));
    }
    case simdjson::ondemand::json_type::number:
      return Value::Number(json.get_double());
    case simdjson::ondemand::json_type::string:
      return Value::String(json.get_wobbly_string());
    case simdjson::ondemand::json_type::boolean:
      return Value::Bool(json.get_bool());
    default:
      if (!json.is_null().value()) throw simdjson::simdjson_error(simdjson::TAPE_ERROR);
      return Value::Null();
  }
}

// How many bytes, in whole words, are ASCII that needs no escape.
size_t PlainPrefix(std::string_view text) {
  constexpr uint64_t kOnes = 0x0101'0101'0101'0101;
  size_t at = 0;
  for (uint64_t word = 0; at + sizeof word <= text.size(); at += sizeof word) {
    std::memcpy(&word, &text[at], sizeof word);
    const uint64_t borrows = (word - (kOnes * ' ')) | ((word ^ (kOnes * '"')) - kOnes) |
                             ((word ^ (kOnes * '\\')) - kOnes);
    if (((borrows | word) & (kOnes * 0x80)) != 0) break;
  }
  return at;
}

}  // namespace

Value ParseJson(std::string_view text) {
  thread_local simdjson::ondemand::parser parser;
  // Inside an array, a scalar document is a value like any other.
  std::string padded;
  padded.reserve(text.size() + 2 + simdjson::SIMDJSON_PADDING);
  padded.append("[").append(text).append("]");
  try {
    simdjson::ondemand::document document = parser.iterate(padded, padded.capacity());
    const Value array = ToValue(document.get_value(), 0);
    if (array.items().empty()) throw simdjson::simdjson_error(simdjson::EMPTY);
    if (array.items().size() > 1 || !document.at_end()) {
      throw simdjson::simdjson_error(simdjson::TRAILING_CONTENT);
    }
    return array.items()[0];
  } catch (const simdjson::simdjson_error& error) {
    if (error.error() == simdjson::MEMALLOC) throw std::bad_alloc();
    throw Error(ErrorCode::kBadInput, "malformed JSON; check its quotes, commas and brackets");
  }
}

void AppendJsonString(std::string_view text, std::string& out) {
  constexpr std::string_view kSpecial = "\"\\\b\f\n\r\t";
  constexpr std::string_view kEscapes = "\"\\bfnrt";
  out += '"';
  size_t plain = 0;
  for (size_t at = PlainPrefix(text); at < text.size(); ++at) {
    const auto byte = static_cast<uint8_t>(text[at]);
    const bool surrogate =
        byte == 0xED && at + 2 < text.size() && static_cast<uint8_t>(text[at + 1]) >= 0xA0;
    if (byte >= 0x20 && byte != '"' && byte != '\\' && !surrogate) continue;
    out += text.substr(plain, at - plain);
    const size_t length = surrogate ? 3 : 1;
    if (const size_t special = kSpecial.find(text[at]); special != std::string_view::npos) {
      out.append(1, '\\').append(1, kEscapes[special]);
    } else {
      out += fmt::format("\\u{:04x}", static_cast<int>(ToUtf16(text.substr(at, length))[0]));
    }
    at += length - 1;
    plain = at + 1;
  }
  out.append(text.substr(plain)) += '"';
}

void AppendJsonNumber(double number, std::string& out) {
  if (std::isfinite(number)) {
    AppendNumber(number, out);
  } else {
    out += "null";
  }
}

void AppendJson(const Value& value, std::string& out) {
  const char* separator = "";
  switch (value.kind()) {
    case Value::Kind::kUndefined:
    case Value::Kind::kNull:
      out += "null";
      return;
    case Value::Kind::kBool:
      out += value.boolean() ? "true" : "false";
      return;
    case Value::Kind::kNumber:
      AppendJsonNumber(value.number(), out);
      return;
    case Value::Kind::kDate:
      if (std::isnan(value.number())) return AppendJson(Value::Null(), out);
      out.append(1, '"').append(FormatIso(static_cast<int64_t>(value.number()))) += '"';
      return;
    case Value::Kind::kString:
      AppendJsonString(value.text(), out);
      return;
    case Value::Kind::kJson:
      AppendJson(value.Parsed(), out);
      return;
    case Value::Kind::kArray:
      out += '[';
      for (const Value& item : value.items()) {
        out += std::exchange(separator, ",");
        AppendJson(item, out);
      }
      out += ']';
      return;
    case Value::Kind::kObject:
      out += '{';
      for (const auto& [name, field] : value.fields()) {
        if (field.is(Value::Kind::kUndefined)) continue;
        out += std::exchange(separator, ",");
        AppendJsonString(name, out);
        out += ':';
        AppendJson(field, out);
      }
      out += '}';
      return;
  }
}

std::string ToJson(const Value& value) {
  std::string out;
  AppendJson(value, out);
  return out;
}

}  // namespace quern
