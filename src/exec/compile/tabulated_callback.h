#pragma once

#include <optional>

#include "exec/context.h"
#include "plan/analysis.h"

namespace quern {

// Runs a callback once for each distinct input, or once for each user of a join. Unset if it is not
// pure, or if that would not pay.
std::optional<Expression> TabulateCallback(Context& context, const Shape& elements,
                                           const ElementLoopSpec::Output& output,
                                           const ElementFacts& facts);

}  // namespace quern
