#include "server/console_endpoints.h"

#include <filesystem>
#include <map>

#include "base/json.h"
#include "formats/result_writer.h"
#include "store/overview.h"

namespace quern {
namespace {

constexpr const char* kPolicy =
    "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data: blob:; "
    "frame-ancestors 'none'";

HttpResponse Json(Value::Object fields) {
  return {.content_type = kJsonType, .body = ToJson(Value::MakeObject(std::move(fields)))};
}

Value Time(std::optional<int64_t> time) {
  return time ? Value::Number(static_cast<double>(*time)) : Value::Null();
}

Value Properties(const std::vector<ColumnInfo>& columns) {
  Value::Array list;
  for (const ColumnInfo& column : columns) {
    const Value types = Value::MakeObject({{"string", Value::Number(column.strings)},
                                           {"number", Value::Number(column.numbers)},
                                           {"boolean", Value::Number(column.booleans)},
                                           {"date", Value::Number(column.dates)},
                                           {"nested", Value::Number(column.nested)},
                                           {"null", Value::Number(column.nulls)}});
    list.push_back(Value::MakeObject({{"name", Value::String(column.name)},
                                      {"count", Value::Number(column.count())},
                                      {"types", types}}));
  }
  return Value::MakeArray(std::move(list));
}

}  // namespace

// Only the paths among the routes come here.
HttpResponse AnswerConsoleFile(Service& /*service*/, HttpRequest& request) {
  static const std::map<std::string, std::string> kTypes = {{".html", "text/html; charset=utf-8"},
                                                            {".js", "text/javascript"},
                                                            {".css", "text/css"},
                                                            {".txt", kTextType},
                                                            {".svg", "image/svg+xml"}};
  const std::filesystem::path file =
      SiblingProgram("quern-console") + (request.path.size() > 1 ? request.path : "/index.html");
  return {.content_type = kTypes.at(file.extension()),
          .body = std::string(LocalFileSystem().Map(file)->bytes()),
          .headers = {{"Content-Security-Policy", kPolicy}, {"Referrer-Policy", "no-referrer"}}};
}

HttpResponse AnswerSignIn(Service& service, HttpRequest& request) {
  ReadFields(request);
  const Credentials& credentials = service.options.credentials;
  return Json({{"session", Value::String(credentials.SignIn(request))}});
}

HttpResponse AnswerStore(Service& service, HttpRequest& /*request*/) {
  const Overview store = Survey(LocalFileSystem(), service.options.store);
  Value::Array names;
  for (const auto& [name, count] : store.event_names) {
    names.push_back(
        Value::MakeObject({{"name", Value::String(name)}, {"count", Value::Number(count)}}));
  }
  return Json({{"timezone", Value::String(store.timezone)},
               {"bytes", Value::Number(store.bytes)},
               {"events", Value::Number(store.events)},
               {"users", Value::Number(store.users)},
               {"profiles", Value::Number(store.profiles)},
               {"first_time", Time(store.first_time)},
               {"last_time", Time(store.last_time)},
               {"event_names", Value::MakeArray(std::move(names))},
               {"event_properties", Properties(store.event_properties)},
               {"profile_properties", Properties(store.profile_properties)},
               {"url", Value::String(service.url)},
               {"token", Value::String(service.options.credentials.token)}});
}

HttpResponse AnswerCsv(Service& /*service*/, HttpRequest& request) {
  ReadFields(request);
  HttpResponse response{.content_type = "text/csv; charset=utf-8"};
  const auto writer =
      MakeResultWriter(ResultFormat::kCsv, [&](std::string_view bytes) { response.body += bytes; });
  std::string lines(request.fields["rows"]);
  if (!lines.empty()) writer->Write(lines.ends_with('\n') ? lines : lines + '\n');
  writer->Finish();
  return response;
}

HttpResponse AnswerJobs(Service& service, HttpRequest& /*request*/) {
  return Json({{"jobs", service.jobs.List()}});
}

HttpResponse AnswerJob(Service& service, HttpRequest& request) {
  return Json(service.jobs.Find(request.fields["id"])->ToValue(/*with_stats=*/true).fields());
}

HttpResponse AnswerCancel(Service& service, HttpRequest& request) {
  ReadFields(request);
  service.jobs.Find(request.fields["id"])->Cancel();
  return Json({});
}

}  // namespace quern
