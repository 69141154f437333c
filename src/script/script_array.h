#pragma once

#include "base/vector.h"
#include "script/realm.h"

namespace quern {

// A vector of all the items of `array` but the first, which must be undefined.
Vector WrapArray(Scope& scope, JsValue array);

// The array that a script vector's codes index.
JsValue ArrayOf(Scope& scope, const Vector& vector);

// A new array of just the vector's rows.
JsValue RowsOf(Scope& scope, const Vector& vector);

}  // namespace quern
