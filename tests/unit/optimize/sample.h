// Makes a script and its plan from a short description, without running any JavaScript.
#pragma once

#include <string>
#include <string_view>

#include "optimize/optimizer.h"

namespace quern {

struct Sample {
  std::string script;
  Plan plan;
};

// `steps` has a letter for each step: f(ilter), m(ap), s(ort), g(roupBy with a count), u (for
// groupByUser) and r(educe) each take the next callback in `script`, which starts after an @. So
// do groupByUser's built-in reducers b (min_by), while a is any, c is reduce(count) and l is
// flatten. A first letter of P or J picks profiles or a join, and R events since 1970.
Sample MakeSample(std::string_view steps, std::string_view script);

Analysis Analyse(std::string_view steps, std::string_view script,
                 OptimizeLevel level = OptimizeLevel::kFull);

// A script whose main() passes `callbacks` to a collection, after `prelude`.
std::string Query(std::string_view callbacks, std::string_view prelude = "");

}  // namespace quern
