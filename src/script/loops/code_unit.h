#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "script/realm.h"

namespace quern {

// A piece of generated code and the values that it refers to. Each unit is compiled from its own
// text and run once, so V8 treats those values as constants, typed arrays' addresses included.
class CodeUnit {
 public:
  explicit CodeUnit(Scope& scope) : scope_(scope), values_(scope.isolate()) {}

  Scope& scope() const { return scope_; }

  // The name by which the code can refer to `value`.
  std::string Constant(JsValue value);
  std::string Runtime(std::string_view member) { return Constant(scope_.Runtime(member)); }
  std::string Callback(uint32_t slot) {
    return Constant(scope_.At(scope_.Runtime("callbacks"), slot));
  }

  // An unused name.
  std::string NewName() { return "d" + std::to_string(++declared_); }
  void Declare(std::string_view statements) { declarations_ += statements; }

  JsValue Evaluate(std::string_view expression);

 private:
  Scope& scope_;
  v8::LocalVector<v8::Value> values_;
  std::string declarations_;
  int declared_ = 0;
};

// A JavaScript literal. Users' text enters generated code only through this.
std::string Literal(const Value& value);
inline std::string Literal(std::string_view text) { return Literal(Value::String(text)); }

}  // namespace quern
