#pragma once

#include "behavior/funnel_attempt.h"

namespace quern {

// Whether the steps are in one order, with other events allowed between them and none excluded.
bool IsPlain(const FunnelRules& rules);

// The steps that each user reaches from their first entry, as AttemptFunnel finds them, for plain
// rules, a window of time and no held values. `last` is left unset.
//
// This takes all users through a step before the next, so that no search waits for
// the one before it, and nothing branches on who converts.
void AttemptPlainFunnel(const FunnelRules& rules, Timeline& events, Indexes user_starts,
                        Buffer<StepReached>& steps);

}  // namespace quern
