// Selector expressions over the columns of stored records.
#pragma once

#include <functional>
#include <set>
#include <span>

#include "exec/context.h"
#include "plan/plan.h"
#include "plan/selector.h"

namespace quern {

// The numbers of the inputs that a node reads.
std::set<uint32_t> InputsOf(const SelectorNode& node);

// True for the records that match any of the entries, and false for the rest. `record` is the
// shape of an event, a profile or a join's row, as `scope` says.
Expression MatchAny(Context& context, std::span<const SelectorEntry> entries, SelectorScope scope,
                    const Shape& record);

// Keeps the rows for which `test`, which gives only booleans, is true.
Transform KeepWhere(Expression test);

}  // namespace quern
