#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <mutex>
#include <string>
#include <string_view>

#include "server/http_server.h"
#include "server/query_queue.h"

namespace quern {

// Counts for Prometheus. Any thread may call any method. Endpoint names are literals.
class Metrics {
 public:
  void CountRequest(std::string_view endpoint, const HttpOutcome& outcome);
  void CountRecords(std::string_view endpoint, uint64_t accepted, uint64_t rejected);

  // In the text exposition format.
  std::string Text(const QueryQueue& queue) const;

 private:
  static constexpr std::array kBounds = {0.001, 0.005, 0.025, 0.1, 0.5, 2.5, 10.0, 60.0};

  struct Requests {
    std::map<int, uint64_t> by_status;
    std::array<uint64_t, kBounds.size()> within{};
    uint64_t count = 0;
    double seconds = 0;
  };
  struct Records {
    uint64_t accepted = 0;
    uint64_t rejected = 0;
  };

  mutable std::mutex mutex_;
  std::map<std::string_view, Requests> requests_;
  std::map<std::string_view, Records> records_;
};

}  // namespace quern
