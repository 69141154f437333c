#pragma once

#include "exec/script_engine.h"
#include "script/realm.h"

namespace quern {

// Compiles a module of exec/routines to machine code.
std::unique_ptr<WasmInstance> InstantiateWasm(Realm& realm, std::string_view module,
                                              std::function<void(uint32_t)> host);

}  // namespace quern
