#include "server/query_job.h"

#include <absl/strings/ascii.h>

#include "base/datetime.h"
#include "query/params.h"

namespace quern {

QuerySpec QueryJob::SpecOf(const Service& service, const Fields& fields) {
  if (absl::StripAsciiWhitespace(fields["script"]).empty()) {
    throw HttpError(400, "Missing required parameter: script");
  }
  QuerySpec spec = {.script = std::string(fields["script"]),
                    .script_name = "<anonymous>",
                    .now = CurrentTime(),
                    .store = service.options.store,
                    .allowed_folders = service.options.allowed_folders};
  if (!fields["params"].empty() && fields["params"] != "null") {
    ParseParams(fields["params"]);
    spec.params = fields["params"];
  }
  return spec;
}

HttpResponse QueryJob::Answer(Service& service, const HttpRequest& request, QuerySpec spec,
                              std::string_view source, std::string content_type,
                              std::function<void(QueryJob&, BodyPipe&)> write) {
  const std::shared_ptr<Job> job = service.jobs.Add(request.fields["job"], source, spec.script);
  const auto run = [&service, job, spec = std::move(spec), write = std::move(write)](
                       BodyPipe& body, const std::function<void()>& check) {
    QueryJob running(service, spec, *job, check);
    write(running, body);
  };
  return service.Read(request, std::move(content_type), run, job);
}

void QueryJob::Run(QueryListener listener) {
  QueryProgress latest;
  std::chrono::steady_clock::time_point next_update;
  listener.progress = [&](const QueryProgress& progress) {
    check_();
    latest = progress;
    if (std::chrono::steady_clock::now() < next_update) return;
    next_update = std::chrono::steady_clock::now() + std::chrono::milliseconds(50);
    job_.Update(progress, query_.value().stats());
  };
  Query& query = query_.emplace(service_.pool, spec_, service_.options.limits, std::move(listener));
  const auto end = [&](const std::exception* failure) {
    if (failure == nullptr) latest.done = latest.total;
    job_.Update(latest, query.stats());
    job_.End(failure);
  };
  try {
    query.Run();
  } catch (const Enough&) {
    end(nullptr);
    throw;
  } catch (const std::exception& failure) {
    end(&failure);
    throw;
  }
  end(nullptr);
}

}  // namespace quern
