#pragma once

#include <functional>
#include <optional>
#include <string>

#include "exec/context.h"

namespace quern {

// Appends a line for each element of a batch, as JSON.stringify would write it.
using JsonLinesWriter = std::function<void(ColumnBatch&, std::string&)>;

JsonLinesWriter MakeJsonLinesWriter(Context& context, const Shape& shape);

// A kPrinted column for elements that have whole records, which cost much more to carry than their
// text does. Unset for other elements.
std::optional<Expression> PrintWholeRecords(Context& context, const Shape& shape);

}  // namespace quern
