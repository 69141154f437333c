#pragma once

#include "exec/extension.h"

namespace quern {

void AddBehavior(Extensions& extensions);

}  // namespace quern
