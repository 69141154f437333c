#pragma once

#include <memory>

#include "exec/merge_probe.h"
#include "script/realm.h"

namespace quern {

std::shared_ptr<MergeProbe> MakeMergeProbe(Realm& realm, uint32_t callback, bool read_only);

}  // namespace quern
