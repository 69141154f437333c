#include "behavior/extension.h"

namespace quern {

void AddBehavior(Extensions& /*extensions*/) {}

}  // namespace quern
