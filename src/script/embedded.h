#pragma once

namespace quern {

// JavaScript that is built into the program: the bundle of runtime/, and Underscore.
extern "C" const char quern_runtime_source[];
extern "C" const char quern_underscore_source[];

}  // namespace quern
