#include "server/api.h"

#include <algorithm>
#include <array>

#include "base/datetime.h"
#include "base/display.h"
#include "base/json.h"
#include "server/console_endpoints.h"
#include "server/export_endpoint.h"
#include "server/jql_endpoint.h"
#include "server/profile_endpoint.h"
#include "server/recommend_endpoint.h"
#include "server/write_endpoints.h"

namespace quern {
namespace {

enum class Access : uint8_t {
  kOpen,
  kRead,
  kWrite,  // Any site's pages may call these. Each checks credentials for itself.
};

struct Route {
  std::string_view path;
  std::string_view endpoint;  // In metrics.
  Access access;
  HttpResponse (*answer)(Service&, HttpRequest&);
};

HttpResponse AnswerHealth(Service& /*service*/, HttpRequest& /*request*/) {
  return {.content_type = kJsonType, .body = R"({"status":"ok"})"};
}

HttpResponse AnswerMetrics(Service& service, HttpRequest& /*request*/) {
  return {.content_type = "text/plain; version=0.0.4", .body = service.metrics.Text(service.queue)};
}

constexpr auto kRoutes = std::to_array<Route>({
    {"/api/query/jql", "jql", Access::kRead, AnswerJql},
    {"/api/2.0/jql", "jql", Access::kRead, AnswerJql},
    {"/api/2.0/export", "export", Access::kRead, AnswerExport},
    {"/api/query/engage", "profiles", Access::kRead, AnswerProfiles},
    {"/api/2.0/engage", "profiles", Access::kRead, AnswerProfiles},
    {"/api/recommend", "recommend", Access::kRead, AnswerRecommend},
    {"/track", "track", Access::kWrite, AnswerTrack},
    {"/import", "import", Access::kWrite, AnswerImport},
    {"/engage", "engage", Access::kWrite, AnswerEngage},
    {"/groups", "groups", Access::kWrite, AnswerGroups},
    {"/", "console", Access::kOpen, AnswerConsoleFile},
    {"/app.js", "console", Access::kOpen, AnswerConsoleFile},
    {"/app.css", "console", Access::kOpen, AnswerConsoleFile},
    {"/icon.svg", "console", Access::kOpen, AnswerConsoleFile},
    {"/licenses.txt", "console", Access::kOpen, AnswerConsoleFile},
    {"/api/console/sign-in", "console", Access::kOpen, AnswerSignIn},
    {"/api/console/store", "console", Access::kRead, AnswerStore},
    {"/api/console/run", "console", Access::kRead, AnswerRun},
    {"/api/console/csv", "console", Access::kRead, AnswerCsv},
    {"/api/console/jobs", "console", Access::kRead, AnswerJobs},
    {"/api/console/job", "console", Access::kRead, AnswerJob},
    {"/api/console/cancel", "console", Access::kRead, AnswerCancel},
    {"/health", "health", Access::kOpen, AnswerHealth},
    {"/metrics", "metrics", Access::kRead, AnswerMetrics},
});

const Route* FindRoute(std::string_view path) {
  const auto* route = std::ranges::find(kRoutes, path, &Route::path);
  return route == kRoutes.end() ? nullptr : route;
}

int StatusOf(ErrorCode code) {
  switch (code) {
    case ErrorCode::kUsage:
    case ErrorCode::kBadInput:
    case ErrorCode::kScript:
      return 400;
    case ErrorCode::kSizeLimit:
      return 413;
    case ErrorCode::kCancelled:
      return 499;  // Seen only in the log, as the client has gone.
    case ErrorCode::kTimeLimit:
      return 504;
    default:
      return 500;
  }
}

// The browser SDK sends its requests with credentials, for which a wildcard origin does not do.
void AllowAnySite(const HttpRequest& request, HttpResponse& response) {
  const std::string origin = request.header("Origin");
  response.headers.emplace_back("Vary", "Origin");
  if (origin.empty()) return;
  response.headers.emplace_back("Access-Control-Allow-Origin", origin);
  response.headers.emplace_back("Access-Control-Allow-Credentials", "true");
  if (request.method != "OPTIONS") return;
  response.headers.emplace_back("Access-Control-Allow-Methods", "GET, POST");
  response.headers.emplace_back("Access-Control-Allow-Headers",
                                request.header("Access-Control-Request-Headers"));
  response.headers.emplace_back("Access-Control-Max-Age", "86400");
}

HttpResponse WithHeaders(const HttpRequest& request, HttpResponse response) {
  response.headers.emplace_back("Cache-Control", "no-store");
  response.headers.emplace_back("X-Content-Type-Options", "nosniff");
  const Route* route = FindRoute(request.path);
  if (route != nullptr && route->access == Access::kWrite) {
    AllowAnySite(request, response);
  } else {
    response.headers.emplace_back("Cross-Origin-Resource-Policy", "same-origin");
  }
  return response;
}

}  // namespace

bool Api::Serves(std::string_view path) const { return FindRoute(path) != nullptr; }

HttpResponse Api::Handle(HttpRequest& request) {
  try {
    return WithHeaders(request, Answer(request));
  } catch (const HttpError& error) {
    return Refuse(request, error);
  } catch (const Error& error) {
    return Refuse(request, {StatusOf(error.code()), error.what()});
  } catch (const std::exception& error) {
    return Refuse(request, {500, error.what()});
  }
}

HttpResponse Api::Answer(HttpRequest& request) {
  const Route& route = *FindRoute(request.path);
  if (route.access == Access::kWrite && request.method == "OPTIONS") return {};
  if (route.access == Access::kRead) service_.options.credentials.RequireReader(request);
  const bool probe = route.access == Access::kOpen && request.method == "HEAD";
  if (request.method != "GET" && request.method != "POST" && !probe) {
    throw HttpError(405, "The method must be GET or POST");
  }
  return route.answer(service_, request);
}

HttpResponse Api::Refuse(const HttpRequest& request, const HttpError& error) {
  const Value body = Value::MakeObject(
      {{"request", Value::String(request.target)}, {"error", Value::String(error.what())}});
  HttpResponse response = {error.status(), kJsonType, ToJson(body)};
  if (error.status() == 500) response.fault = error.what();
  // A Basic challenge would make browsers ask for the secret, and then send it unasked.
  if (error.status() == 401) response.headers.emplace_back("WWW-Authenticate", "Bearer");
  if (error.status() == 405) response.headers.emplace_back("Allow", "GET, POST");
  if (error.status() == 503) response.headers.emplace_back("Retry-After", "1");
  return WithHeaders(request, std::move(response));
}

// Nothing that a client wrote is logged but a known method and path, so no secret can be.
void Api::Finished(const HttpRequest& request, const HttpOutcome& outcome) {
  const Route* route = FindRoute(request.path);
  service_.profile_sessions.Expire();
  service_.metrics.CountRequest(route != nullptr ? route->endpoint : "unknown", outcome);
  log_(fmt::format("{} {} {} {} {} {}B {:.1f}ms{}", FormatIso(CurrentTime()), request.client,
                   route != nullptr ? request.method : "-", route != nullptr ? route->path : "-",
                   outcome.status, outcome.bytes, outcome.time.count() * 1000,
                   outcome.fault.empty() ? "" : " " + EscapeControls(outcome.fault)));
}

}  // namespace quern
