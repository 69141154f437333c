#include "files/extension.h"

namespace quern {

void AddFileSources(Extensions& /*extensions*/) {}

}  // namespace quern
