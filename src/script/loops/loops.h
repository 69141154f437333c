// Generated JavaScript loops over typed arrays. V8 inlines the user's callbacks into them, and then
// drops the objects that it can see no one keeps.
#pragma once

#include <memory>

#include "exec/script_engine.h"
#include "script/realm.h"
#include "store/snapshot.h"

namespace quern {

// It outlives its loops, which look at it only once they run.
struct LoopEnvironment {
  Realm& realm;
  const Snapshot* snapshot = nullptr;
  bool keep_records = false;
};

std::shared_ptr<ElementLoop> MakeElementLoop(const LoopEnvironment& environment,
                                             ElementLoopSpec spec);
std::shared_ptr<RangeLoop> MakeRangeLoop(const LoopEnvironment& environment, RangeLoopSpec spec);

}  // namespace quern
