#pragma once

#include <cstdint>
#include <memory>

#include "exec/script_engine.h"
#include "script/realm.h"

namespace quern {

// Drives one of the plan's operators. See runtime/operator.ts.
std::shared_ptr<ScriptOperator> MakeScriptOperator(Realm& realm, ScriptEngine& engine,
                                                   uint32_t index);

}  // namespace quern
