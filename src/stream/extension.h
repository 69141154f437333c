#pragma once

#include "exec/extension.h"

namespace quern {

void AddStreaming(Extensions& extensions);

}  // namespace quern
