// mixpanel.numeric_bucket, the casts, slice and multiple_keys, without their own accessor.
#pragma once

#include <optional>

#include "base/value.h"
#include "exec/context.h"
#include "plan/plan.h"

namespace quern {

Value ApplyMapper(const Accessor& mapper, const Value& value);

// The mapper over a native column. With `group_key`, only a GroupTable may read the result.
Expression MapperExpression(Context& context, const Accessor& mapper, const Shape& column,
                            bool group_key);

// One of the columns that stand for a `slice` of an earlier key, or for all of it, within a new
// key. It is that key's part `index`. But where a part is spliced, the `first` column has the whole
// slice, and the others have an empty array.
Expression KeySlicePart(const Shape& key, std::optional<Accessor> slice, size_t index, bool first);

}  // namespace quern
