#pragma once

#include "exec/extension.h"

namespace quern {

void AddMining(Extensions& extensions);

}  // namespace quern
