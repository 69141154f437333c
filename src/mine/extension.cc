#include "mine/extension.h"

namespace quern {

void AddMining(Extensions& /*extensions*/) {}

}  // namespace quern
