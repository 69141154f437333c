// What the commands that write a store share.
#pragma once

#include <string>
#include <vector>

#include "cli/flags.h"
#include "ingest/import.h"

namespace quern {

// $QUERN_HASH_KEY, or nothing.
std::string HashKey();

// --memory and --workers, for a command that only writes a store.
void DeclareWriterFlags(Flags& flags, uint64_t& memory, unsigned& threads);
// The flags that say what to store of Mixpanel's data.
void DeclareStoringFlags(Flags& flags, ImportOptions& options);
// Those, and the flags that say how to read any other input.
void DeclareImportFlags(Flags& flags, ImportOptions& options);

// Import, with a progress bar, and cancelled by Ctrl-C.
ImportSummary ImportWithProgress(const std::string& directory,
                                 const std::vector<std::string>& paths, ImportOptions options);

}  // namespace quern
