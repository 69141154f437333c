// V8's best compiler spends about 5 ms on each hot function, in every worker and for every query.
// The next best takes a tenth of that, so a query has only that one until it has run for a while.
#pragma once

namespace quern {

// The flags that V8 must start with. Without the last, code that is compiled early would never be
// found hot again.
constexpr const char* kTieringFlags =
    "--no-freeze-flags-after-init --no-profile-guided-optimization "
    "--force-emit-interrupt-budget-checks";

void StartTiering();
// To be called often, and never while V8 compiles.
void UpdateTiering();

}  // namespace quern
