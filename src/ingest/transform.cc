#include "ingest/transform.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_split.h>

#include "base/error.h"
#include "base/json.h"
#include "formats/json_reader.h"
#include "ingest/cell_json.h"

namespace quern {
namespace {

constexpr size_t kMostHeldBytes = 2 << 20;

// JavaScript would round these, and they are mostly ids.
std::string QuoteLongIntegers(std::string_view json) {
  constexpr std::string_view kLargestExact = "9007199254740991";
  std::string out;
  size_t copied = 0;
  for (size_t at = 0; at < json.size(); ++at) {
    if (json[at] == '"') {
      for (++at; json[at] != '"'; ++at) at += json[at] == '\\' ? 1 : 0;
    } else if (json[at] == '-' || absl::ascii_isdigit(json[at])) {
      const std::string_view number = json.substr(at, json.find_first_of(",]}", at) - at);
      const std::string_view digits = number.substr(number[0] == '-' ? 1 : 0);
      if (std::pair(digits.size(), digits) > std::pair(kLargestExact.size(), kLargestExact) &&
          std::ranges::all_of(digits, absl::ascii_isdigit)) {
        out.append(json.substr(copied, at - copied)).append("\"").append(number) += '"';
        copied = at + number.size();
      }
      at += number.size() - 1;
    }
  }
  return out += json.substr(copied);
}

}  // namespace

void TransformingSink::Add(const Record& record) {
  if (!going_) return;
  std::vector<Field> fields = record.fields;
  std::string properties;
  if (record.has_properties) {
    properties = ObjectJson(record.properties);
    const bool profile = FindField(fields, "$distinct_id") != nullptr;
    fields.push_back({profile ? "$properties" : "properties", Field::Kind::kNested, properties});
  }
  held_bytes_ += held_.emplace_back(QuoteLongIntegers(ObjectJson(fields))).size();
  sources_.push_back(record.source);
  ++records_;
  if (held_bytes_ >= kMostHeldBytes) Flush();
}

bool TransformingSink::Reject(std::string_view source, std::string_view reason) {
  Flush();
  return going_ = going_ && next_.Reject(source, reason);
}

void TransformingSink::Flush() {
  if (held_.empty()) return;
  const std::string results = transform_('[' + absl::StrJoin(held_, ",") + ']');
  size_t index = 0;
  for (const std::string_view result : absl::StrSplit(results, '\n', absl::SkipEmpty())) {
    Check(index < held_.size(), "a transform has one result for each record");
    if (going_) Deliver(result, sources_[index], held_[index]);
    ++index;
  }
  Check(index == held_.size(), "a transform has one result for each record");
  held_.clear();
  sources_.clear();
  held_bytes_ = 0;
}

void TransformingSink::Deliver(std::string_view result, std::string_view source,
                               std::string_view json) {
  if (source.empty()) source = json;
  const auto reject = [&](std::string_view reason) {
    going_ =
        going_ && next_.Reject(source, fmt::format("{}\nThe record was {}", reason, Excerpt(json)));
  };
  if (result.starts_with('"')) return reject(ParseJson(result).text());
  thread_local JsonRecordParser parser;
  ForEachJsonItem(result, [&](std::string_view item) {
    try {
      if (going_) next_.Add(parser.Parse(item));
    } catch (const Error& error) {
      if (error.code() != ErrorCode::kBadInput) throw;
      reject(fmt::format("the transform gave {}, and {}", Excerpt(item), error.what()));
    }
  });
}

}  // namespace quern
