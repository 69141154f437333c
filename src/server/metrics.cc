#include "server/metrics.h"

#include <fmt/format.h>

namespace quern {
namespace {

class Exposition {
 public:
  void Begin(std::string_view name, std::string_view type, std::string_view help) {
    name_ = name;
    text_ += fmt::format("# HELP {0} {1}\n# TYPE {0} {2}\n", name, help, type);
  }

  // `rest` is what follows the metric's name: a suffix, and labels.
  void Add(std::string_view rest, auto value) {
    text_ += fmt::format("{}{} {}\n", name_, rest, value);
  }

  const std::string& text() const { return text_; }

 private:
  std::string_view name_;
  std::string text_;
};

std::string Labels(std::string_view endpoint) {
  return fmt::format(R"({{endpoint="{}"}})", endpoint);
}

std::string Labels(std::string_view endpoint, std::string_view name, auto value) {
  return fmt::format(R"({{endpoint="{}",{}="{}"}})", endpoint, name, value);
}

}  // namespace

void Metrics::CountRequest(std::string_view endpoint, const HttpOutcome& outcome) {
  const std::scoped_lock lock(mutex_);
  Requests& requests = requests_[endpoint];
  ++requests.by_status[outcome.status];
  ++requests.count;
  requests.seconds += outcome.time.count();
  for (size_t i = 0; i < kBounds.size(); ++i) {
    if (outcome.time.count() <= kBounds[i]) ++requests.within[i];
  }
}

void Metrics::CountRecords(std::string_view endpoint, uint64_t accepted, uint64_t rejected) {
  const std::scoped_lock lock(mutex_);
  records_[endpoint].accepted += accepted;
  records_[endpoint].rejected += rejected;
}

std::string Metrics::Text(const QueryQueue& queue) const {
  Exposition out;
  out.Begin("quern_queries_running", "gauge", "Queries and exports under way.");
  out.Add("", queue.running());
  out.Begin("quern_queries_waiting", "gauge", "Queries and exports in the queue.");
  out.Add("", queue.waiting());

  const std::scoped_lock lock(mutex_);
  out.Begin("quern_requests_total", "counter", "Requests answered.");
  for (const auto& [endpoint, requests] : requests_) {
    for (const auto& [status, count] : requests.by_status) {
      out.Add(Labels(endpoint, "status", status), count);
    }
  }
  out.Begin("quern_request_duration_seconds", "histogram", "Time to the end of the response.");
  for (const auto& [endpoint, requests] : requests_) {
    for (size_t i = 0; i < kBounds.size(); ++i) {
      out.Add("_bucket" + Labels(endpoint, "le", kBounds[i]), requests.within[i]);
    }
    out.Add("_bucket" + Labels(endpoint, "le", "+Inf"), requests.count);
    out.Add("_sum" + Labels(endpoint), requests.seconds);
    out.Add("_count" + Labels(endpoint), requests.count);
  }
  out.Begin("quern_records_total", "counter", "Events and profile updates received.");
  for (const auto& [endpoint, records] : records_) {
    out.Add(Labels(endpoint, "result", "accepted"), records.accepted);
    out.Add(Labels(endpoint, "result", "rejected"), records.rejected);
  }
  return out.text();
}

}  // namespace quern
