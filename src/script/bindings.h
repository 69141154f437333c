#pragma once

#include "script/realm.h"

namespace quern {

// The object that runtime/native.ts describes.
JsValue MakeBindings(Scope& scope);

}  // namespace quern
