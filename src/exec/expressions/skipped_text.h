#pragma once

#include <string_view>

#include "exec/context.h"
#include "plan/plan.h"

namespace quern {

// A numeric reducer skips text. This leaves a note for the user if the text in `column`, which
// `accessor` gave, looks like a number.
Transform NoteSkippedText(const Context& context, std::string_view reducer,
                          const Accessor& accessor, const Shape& column);

}  // namespace quern
