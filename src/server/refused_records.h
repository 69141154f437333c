// A reply of "1" covers a whole batch, so its sender never learns of the records that were invalid.
#pragma once

#include <span>
#include <string_view>

#include "server/service.h"

namespace quern {

// Adds those records of `payload` to the day's file of rejected rows in the store, durably. Records
// without the project's token are left out. Any thread may call this.
void KeepRefusedRecords(const ServiceOptions& options, std::string_view endpoint,
                        std::string_view payload, std::span<const FailedRecord> failed);

}  // namespace quern
