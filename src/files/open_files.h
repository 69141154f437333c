#pragma once

#include "exec/extension.h"

namespace quern {

// Adds the native half of quern.open and quern.glob. See script/runtime/files.ts.
void AddFileFunctions(Extensions& extensions);

}  // namespace quern
