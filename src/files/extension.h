#pragma once

#include "exec/extension.h"

namespace quern {

void AddFileSources(Extensions& extensions);

}  // namespace quern
