// Single values across the boundary of V8. Rows cross it in bulk, through loops/.
#pragma once

#include <string>
#include <string_view>

#include "base/buffer.h"
#include "base/value.h"
#include "script/realm.h"

namespace quern {

// Internalising makes comparisons, and use as a property name, cheap.
v8::Local<v8::String> ToJs(v8::Isolate* isolate, std::string_view text, bool internalize = false);
// Requires a string.
std::string ToText(v8::Isolate* isolate, JsValue text);

JsValue ToJs(Scope& scope, const Value& value);
// Takes objects as far as their own enumerable fields. Functions and symbols are undefined.
Value ToValue(Scope& scope, JsValue value);

JsValue NewNumber(const Scope& scope, double number);
JsValue NewArray(const Scope& scope, v8::LocalVector<v8::Value>& items);
// An Int32Array with a copy of these.
JsValue NewIndexes(const Scope& scope, Indexes indexes);

// Structured clones.
std::string SerializeValue(Scope& scope, JsValue value);
JsValue DeserializeValue(Scope& scope, std::string_view bytes);

}  // namespace quern
