#pragma once

#include <memory>

#include "exec/context.h"
#include "exec/stage.h"

namespace quern {

// Yields, as LineChunks, what the mapper writes. It runs once for each file of a split.
std::shared_ptr<SourceInput> MakeMapperSource(Context& context, const Value& options,
                                              const Usage& usage);

}  // namespace quern
