#pragma once

#include <cstdint>
#include <memory>

#include "script/realm.h"
#include "script/session.h"

namespace quern {

// `clock` is what Date.now() reads. The session sets it.
std::unique_ptr<ScriptSession> MakeSession(std::unique_ptr<Realm> realm, int64_t& clock);

}  // namespace quern
