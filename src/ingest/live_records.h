// Checks the records of one request, as Mixpanel's ingestion endpoints do.
#pragma once

#include <string_view>
#include <vector>

#include "ingest/live.h"
#include "ingest/profile_updates.h"
#include "ingest/row_collector.h"

namespace quern {

// The valid records go to the last argument. Both throw as LiveWriter's methods do.
WriteResult ReadLiveEvents(std::string_view json, const WriteRules& rules, RowCollector& rows);
WriteResult ReadProfileUpdates(std::string_view json, const WriteRules& rules,
                               const ImportOptions& scrubbing, std::vector<ProfileUpdate>& updates);

}  // namespace quern
