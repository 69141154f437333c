#pragma once

#include <string>
#include <string_view>

#include "base/value.h"

namespace quern {

// The tree of a JSON text, with every number as a double. Throws kBadInput if it is malformed.
Value ParseJson(std::string_view text);

// These append what JSON.stringify writes. Undefined is null, except in an object.
void AppendJson(const Value& value, std::string& out);
void AppendJsonString(std::string_view text, std::string& out);
void AppendJsonNumber(double number, std::string& out);

std::string ToJson(const Value& value);

}  // namespace quern
