// What the endpoints share.
#pragma once

#include <atomic>
#include <chrono>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "ingest/live.h"
#include "mine/model/model.h"
#include "query/query.h"
#include "query/worker_pool.h"
#include "server/credentials.h"
#include "server/http.h"
#include "server/jobs.h"
#include "server/metrics.h"
#include "server/profile_sessions.h"
#include "server/query_queue.h"
#include "server/streamed_response.h"

namespace quern {

constexpr const char* kJsonType = "application/json";
constexpr const char* kTextType = "text/plain; charset=utf-8";

struct ServiceOptions {
  std::string store;
  std::vector<std::string> allowed_folders;  // With links resolved.
  Credentials credentials;
  PoolOptions pool;
  QueryLimits limits;
  std::shared_ptr<const mining::Model> model;  // For recommendations.
  uint32_t max_running = 8;
  uint32_t max_waiting = 100;
};

struct Service {
  using Clock = std::chrono::steady_clock;

  Service(ServiceOptions given, std::unique_ptr<LiveWriter> live_writer);

  // Answers with what `read` writes, once the queue lets it run. It must often call `check`, which
  // throws when the client has gone, the time is up, the server is stopping or `job` is cancelled.
  using Reader = std::function<void(BodyPipe& body, const std::function<void()>& check)>;
  HttpResponse Read(const HttpRequest& request, std::string content_type, Reader read,
                    std::shared_ptr<Job> job = nullptr);

  const ServiceOptions options;
  const std::unique_ptr<LiveWriter> writer;
  WorkerPool pool;
  ProfileSessions profile_sessions;
  QueryQueue queue;
  Metrics metrics;
  Jobs jobs;
  // When the server gives up on the reads that are still running.
  std::atomic<Clock::time_point> closing_time = Clock::time_point::max();
};

}  // namespace quern
