#include "stream/extension.h"

namespace quern {

void AddStreaming(Extensions& /*extensions*/) {}

}  // namespace quern
