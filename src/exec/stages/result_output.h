#pragma once

#include <cstdint>
#include <memory>
#include <optional>

#include "exec/context.h"
#include "exec/stage.h"

namespace quern {

// The end of the last stage, which writes each element as a line of JSON. If `partition` is set, it
// is a column that has the number of each element's part file.
std::shared_ptr<StageOutput> MakeResultOutput(Context& context, const Shape& elements,
                                              std::optional<uint32_t> partition);

}  // namespace quern
