#pragma once

#include "script/realm.h"

namespace quern {

// Describes an exception in terms of the user's script, leaving out the runtime's frames.
ScriptFault ReadFault(Scope& scope, JsValue exception, v8::Local<v8::Message> message);

}  // namespace quern
