#pragma once

#include <cstddef>
#include <memory>

#include "formats/result_writer.h"

namespace quern {

// Draws a result that has just the fields of a funnel as bars, and one that has just those of
// retention as a triangle, `width` columns wide. Any other result goes to `table`.
std::unique_ptr<ResultWriter> MakeChartWriter(ByteSink sink, size_t width,
                                              std::unique_ptr<ResultWriter> table);

}  // namespace quern
