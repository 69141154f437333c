#include "server/write_endpoints.h"

#include <absl/strings/ascii.h>
#include <absl/strings/escaping.h>
#include <absl/strings/strip.h>

#include <algorithm>

#include "base/json.h"
#include "server/refused_records.h"

namespace quern {
namespace {

using namespace std::string_view_literals;

// A GIF of one transparent pixel.
constexpr std::string_view kPixel =
    "GIF89a\1\0\1\0\x80\0\0\0\0\0\xff\xff\xff!\xf9\4\1\0\0\0\0,\0\0\0\0\1\0\1\0\0\2\2D\1\0;"sv;

bool IsJson(std::string_view text) {
  text = absl::StripLeadingAsciiWhitespace(absl::StripPrefix(text, "\xEF\xBB\xBF"));
  return text.starts_with('{') || text.starts_with('[');
}

// SDKs name content types loosely, so the content decides. This reads the body's fields too.
std::string ReadPayload(HttpRequest& request) {
  std::string text = request.read_body();
  if (IsJson(text)) return text;
  ParseForm(text, request.fields);
  if (!request.fields["data"].empty()) text = request.fields["data"];
  if (IsJson(text)) return text;
  std::ranges::replace(text, ' ', '+');  // The Node SDK does not escape its base64 in a form.
  std::string json;
  if (absl::Base64Unescape(text, &json) && IsJson(json)) return json;
  throw Error(ErrorCode::kBadInput, "data is missing, or is neither JSON nor JSON in base64");
}

// The name goes into a script, so it must be unable to do anything but refer to a function.
void CheckCallback(std::string_view name) {
  const auto allowed = [](char letter) {
    return absl::ascii_isalnum(letter) || "_$.[]'\""sv.find(letter) != std::string_view::npos;
  };
  if (name.size() > 200 || !std::ranges::all_of(name, allowed)) {
    throw HttpError(400, "callback must be the name of a function");
  }
}

// `error` is empty if anything was stored.
HttpResponse Acknowledge(const Fields& fields, const std::string& error) {
  if (fields.IsOn("img")) return {.content_type = "image/gif", .body = std::string(kPixel)};
  HttpResponse response = {.content_type = kTextType, .body = error.empty() ? "1" : "0"};
  if (fields.IsOn("verbose")) {
    response.content_type = kJsonType;
    response.body = fmt::format(R"({{"status":{},"error":{}}})", response.body,
                                ToJson(error.empty() ? Value::Null() : Value::String(error)));
  }
  if (!fields["callback"].empty()) {
    CheckCallback(fields["callback"]);
    response.content_type = "text/javascript";
    response.body = fmt::format("{}({});", fields["callback"], response.body);
  }
  return response;
}

HttpResponse StrictReply(const WriteResult& result) {
  const int status = result.failed.empty() ? 200 : 400;
  Value::Object reply = {
      {"code", Value::Number(status)},
      {"num_records_imported", Value::Number(static_cast<double>(result.accepted))},
      {"status", Value::String(status == 200 ? "OK" : "Bad Request")}};
  Value::Array failed;
  for (const FailedRecord& record : result.failed) {
    failed.push_back(Value::MakeObject({{"index", Value::Number(static_cast<double>(record.index))},
                                        {"$insert_id", Value::String(record.insert_id)},
                                        {"field", Value::String(record.field)},
                                        {"message", Value::String(record.message)}}));
  }
  if (!failed.empty()) {
    reply.emplace_back("error", Value::String("some records failed validation"));
    reply.emplace_back("failed_records", Value::MakeArray(std::move(failed)));
  }
  return {status, kJsonType, ToJson(Value::MakeObject(std::move(reply)))};
}

using WriteMethod = WriteResult (LiveWriter::*)(std::string_view, const WriteRules&);

HttpResponse Write(Service& service, HttpRequest& request, std::string_view endpoint,
                   WriteMethod method, WriteRules rules) {
  const Credentials& credentials = service.options.credentials;
  try {
    const std::string payload = ReadPayload(request);
    CheckCallback(request.fields["callback"]);  // Before anything is stored.
    if (!credentials.IsWriter(request)) {
      rules.check_token = [&](std::string_view token) { return credentials.MayWrite(token); };
    }
    const WriteResult result = std::invoke(method, *service.writer, payload, rules);
    service.metrics.CountRecords(endpoint, result.accepted, result.failed.size());
    if (rules.strict) return StrictReply(result);
    if (result.accepted > 0) {
      KeepRefusedRecords(service.options, endpoint, payload, result.failed);
      return Acknowledge(request.fields, "");
    }
    return Acknowledge(request.fields,
                       result.failed.empty() ? "data has no records" : result.failed[0].message);
  } catch (const Error& error) {
    if (error.code() != ErrorCode::kBadInput || rules.strict) throw;
    return Acknowledge(request.fields, error.what());
  }
}

}  // namespace

HttpResponse AnswerTrack(Service& service, HttpRequest& request) {
  return Write(service, request, "track", &LiveWriter::WriteEvents, {});
}

HttpResponse AnswerImport(Service& service, HttpRequest& request) {
  if (!service.options.credentials.IsWriter(request)) {
    throw HttpError(401,
                    "Missing or invalid credentials: send the API secret or the project token");
  }
  return Write(service, request, "import", &LiveWriter::WriteEvents,
               {.require_time = true, .strict = request.fields.IsOn("strict")});
}

HttpResponse AnswerEngage(Service& service, HttpRequest& request) {
  return Write(service, request, "engage", &LiveWriter::UpdateProfiles, {});
}

HttpResponse AnswerGroups(Service& /*service*/, HttpRequest& request) {
  if (const std::string body = request.read_body(); !IsJson(body)) ParseForm(body, request.fields);
  return Acknowledge(request.fields, "");
}

}  // namespace quern
