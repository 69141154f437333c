#include "server/service.h"

#include <utility>

namespace quern {

Service::Service(ServiceOptions given, std::unique_ptr<LiveWriter> live_writer)
    : options(std::move(given)),
      writer(std::move(live_writer)),
      pool(options.pool),
      queue(options.max_running, options.max_waiting) {}

HttpResponse Service::Read(const HttpRequest& request, std::string content_type, Reader read,
                           std::shared_ptr<Job> job) {
  const auto write = [this, read = std::move(read), job = std::move(job),
                      start = Clock::now()](BodyPipe& body) {
    const std::function<void()> check = [&] {
      body.CheckClient();
      if (job) job->ThrowIfCancelled();
      if (Clock::now() > closing_time.load()) throw HttpError(503, "The server is stopping");
      options.limits.CheckTime(start);
    };
    try {
      const QueryQueue::Turn turn(queue, check);
      read(body, check);
    } catch (const std::exception& failure) {
      if (job) job->End(&failure);
      throw;
    }
  };
  return StreamResponse(request, std::move(content_type), write);
}

}  // namespace quern
