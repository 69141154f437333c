#pragma once

#include <memory>
#include <string>

#include "exec/context.h"
#include "exec/stage.h"
#include "plan/usage.h"

namespace quern {

// The rows of a table or a view, split by ranges of the row id or of an integer primary key.
std::shared_ptr<SourceInput> MakeSqliteSource(Context& context, const std::string& path,
                                              const std::string& table, const Usage& usage);

}  // namespace quern
