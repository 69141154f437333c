#pragma once

#include <memory>
#include <string>

#include "exec/context.h"
#include "exec/stage.h"

namespace quern {

// Keeps only the records of one user. Throws kUsage if the source has no such user.
std::shared_ptr<SourceInput> NarrowToUser(const Context& context, const Source& source,
                                          std::shared_ptr<SourceInput> all, const std::string& id);

}  // namespace quern
