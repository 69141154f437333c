#include "query/params.h"

#include "base/error.h"
#include "base/json.h"

namespace quern {

Value ParseParams(std::string_view text) {
  Value params;
  try {
    params = ParseJson(text);
  } catch (const Error& error) {
    throw Error(ErrorCode::kUsage, "params must be a JSON object, but it is {}", error.what());
  }
  if (!params.is(Value::Kind::kObject)) {
    throw Error(ErrorCode::kUsage, "params must be a JSON object, such as {{\"name\": 1}}");
  }
  return params;
}

}  // namespace quern
