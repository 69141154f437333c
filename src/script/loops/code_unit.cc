#include "script/loops/code_unit.h"

#include <algorithm>

#include "base/json.h"
#include "script/convert.h"

namespace quern {
namespace {

std::string ConstantName(size_t index) { return "k" + std::to_string(index); }

}  // namespace

std::string CodeUnit::Constant(JsValue value) {
  const size_t index = std::find(values_.begin(), values_.end(), value) - values_.begin();
  if (index == values_.size()) values_.push_back(value);
  return ConstantName(index);
}

JsValue CodeUnit::Evaluate(std::string_view expression) {
  v8::Isolate* const isolate = scope_.isolate();
  v8::LocalVector<v8::String> names(isolate);
  for (size_t i = 0; i < values_.size(); ++i) {
    names.push_back(ToJs(isolate, ConstantName(i), /*internalize=*/true));
  }
  v8::ScriptCompiler::Source source(
      ToJs(isolate, fmt::format("'use strict';\n{}return ({});", declarations_, expression)));
  const v8::Local<v8::Function> function = scope_.Take(
      v8::ScriptCompiler::CompileFunction(scope_.context(), &source, names.size(), names.data()));
  return scope_.Take(function->Call(scope_.context(), v8::Undefined(isolate),
                                    static_cast<int>(values_.size()), values_.data()));
}

std::string Literal(const Value& value) {
  return value.is(Value::Kind::kUndefined) ? "undefined" : ToJson(value);
}

}  // namespace quern
