// What `quern import` and `quern run --data` share.
#pragma once

#include <string>
#include <vector>

#include "cli/flags.h"
#include "ingest/import.h"

namespace quern {

// The flags that say how to read the input. --memory and --workers are each command's own.
void DeclareImportFlags(Flags& flags, ImportOptions& options);

// Import, with a progress bar, and cancelled by Ctrl-C.
ImportSummary ImportWithProgress(const std::string& directory,
                                 const std::vector<std::string>& paths, ImportOptions options);

}  // namespace quern
