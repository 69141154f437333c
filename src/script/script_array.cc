#include "script/script_array.h"

#include <algorithm>
#include <numeric>

#include "script/convert.h"

namespace quern {
namespace {

class V8Array : public ScriptArray {
 public:
  V8Array(Scope& scope, JsValue array) : realm_(scope.realm()), array_(scope.isolate(), array) {}

  uint32_t Append(const Vector& values) override {
    Scope scope(realm_);
    const JsValue array = Get(scope);
    const uint32_t first = array.As<v8::Array>()->Length();
    scope.Call("pick", {ArrayOf(scope, values), NewIndexes(scope, values.codes), array});
    return first;
  }

  JsValue Get(const Scope& scope) const { return array_.Get(scope.isolate()); }

 private:
  Realm& realm_;
  v8::Global<v8::Value> array_;
};

}  // namespace

Vector WrapArray(Scope& scope, JsValue array) {
  Vector vector{.codes = Buffer<uint32_t>(array.As<v8::Array>()->Length() - 1),
                .script = std::make_shared<V8Array>(scope, array)};
  std::iota(vector.codes.begin(), vector.codes.end(), 1);
  return vector;
}

JsValue ArrayOf(Scope& scope, const Vector& vector) {
  // A column in which every row is undefined may never have got an array.
  if (!vector.script) return v8::Array::New(scope.isolate(), 1);
  return static_cast<const V8Array&>(vector.script->Resolve()).Get(scope);
}

JsValue RowsOf(Scope& scope, const Vector& vector) {
  const Buffer<uint32_t>& codes = vector.codes;
  const auto gap = [](uint32_t code, uint32_t next) { return next != code + 1; };
  if (!codes.empty() && std::ranges::adjacent_find(codes, gap) == codes.end()) {
    return scope.Call("slice", {ArrayOf(scope, vector), NewNumber(scope, codes.front()),
                                NewNumber(scope, codes.back() + 1)});
  }
  return scope.Call("pick", {ArrayOf(scope, vector), NewIndexes(scope, vector.codes),
                             v8::Array::New(scope.isolate())});
}

}  // namespace quern
