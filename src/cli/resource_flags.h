#pragma once

#include <chrono>
#include <cstdint>

#include "cli/flags.h"
#include "query/query.h"
#include "query/worker_pool.h"

namespace quern {

// What one query may use. 0 leaves each to its default.
struct ResourceFlags {
  void Declare(Flags& flags);

  PoolOptions Pool() const;
  QueryLimits Limits() const;

  uint32_t workers = 0;
  uint64_t memory = 0;
  std::chrono::milliseconds timeout{0};
  uint64_t temporary_bytes = UINT64_MAX;
};

}  // namespace quern
