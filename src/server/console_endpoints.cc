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
  Value::Object fields = Survey(LocalFileSystem(), service.options.store).ToValue().fields();
  fields.emplace_back("token", Value::String(service.options.credentials.token));
  return Json(std::move(fields));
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
