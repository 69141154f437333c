#pragma once

#include <functional>
#include <string>

#include "exec/context.h"

namespace quern {

// Appends a line for each element of a batch, as JSON.stringify would write it.
using JsonLinesWriter = std::function<void(ColumnBatch&, std::string&)>;

JsonLinesWriter MakeJsonLinesWriter(Context& context, const Shape& shape);

}  // namespace quern
