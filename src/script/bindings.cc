#include "script/bindings.h"

#include <v8-external.h>

#include "base/datetime.h"
#include "exec/expressions/mappers.h"
#include "exec/expressions/paths.h"
#include "plan/plan_reader.h"
#include "plan/selector.h"
#include "script/convert.h"

namespace quern {
namespace {

using Arguments = v8::FunctionCallbackInfo<v8::Value>;
// An empty result is undefined.
using Binding = JsValue (*)(Scope& scope, const Arguments& arguments);

// For each task, and for the top level.
constexpr size_t kMaxLogEntries = 10'000;
constexpr size_t kMaxLogBytes = 8 << 20;

JsValue WantsLog(Scope& scope, const Arguments& /*arguments*/) {
  Realm::Shared& shared = scope.realm().shared();
  const bool room =
      shared.logs.entries.size() < kMaxLogEntries && shared.logged_bytes < kMaxLogBytes;
  if (!room && !shared.muted) ++shared.logs.left_out;
  return v8::Boolean::New(scope.isolate(), room && !shared.muted);
}

JsValue Log(Scope& scope, const Arguments& arguments) {
  Realm::Shared& shared = scope.realm().shared();
  std::string text = ToValue(scope, arguments[0]).text();
  if (text.size() > kMaxLogBytes) text.replace(kMaxLogBytes, text.size(), "...");
  shared.logged_bytes += shared.logs.entries.emplace_back(std::move(text)).size();
  return {};
}

JsValue ParseDay(Scope& scope, const Arguments& arguments) {
  const std::optional<int64_t> day = ParseDate(ToValue(scope, arguments[0]).text());
  return day ? NewNumber(scope, static_cast<double>(*day)) : JsValue();
}

JsValue CheckSelector(Scope& scope, const Arguments& arguments) {
  const std::string name = ToValue(scope, arguments[1]).text();
  ParseSelector(ToValue(scope, arguments[0]).text(), name == "event"     ? SelectorScope::kEvent
                                                     : name == "profile" ? SelectorScope::kProfile
                                                                         : SelectorScope::kJoin);
  return {};
}

JsValue Readings(Scope& scope, const Arguments& arguments) {
  Value::Array readings;
  for (const Path& path : PathReadings(ReadStrings(ToValue(scope, arguments[0])))) {
    Value::Array names;
    for (const std::string& name : path) names.push_back(Value::String(name));
    readings.push_back(Value::MakeArray(std::move(names)));
  }
  return ToJs(scope, Value::MakeArray(std::move(readings)));
}

JsValue CallMapper(Scope& scope, const Arguments& arguments) {
  const Accessor mapper = ReadAccessor(Value::MakeObject(
      {{"kind", ToValue(scope, arguments[0])}, {"numbers", ToValue(scope, arguments[1])}}));
  return ToJs(scope, ApplyMapper(mapper, ToValue(scope, arguments[2])));
}

JsValue Clone(Scope& scope, const Arguments& arguments) {
  return DeserializeValue(scope, SerializeValue(scope, arguments[0]));
}

JsValue Missed(Scope& scope, const Arguments& arguments) {
  scope.realm().shared().missed.insert(ToValue(scope, arguments[0]).text());
  return {};
}

JsValue LoadUnderscore(Scope& scope, const Arguments& /*arguments*/) {
  const JsValue load = scope.Take(scope.realm().libraries().Underscore()->Run(scope.context()));
  return scope.Take(load.As<v8::Function>()->Call(scope.context(), load, 0, nullptr));
}

JsValue CallExtension(Scope& scope, const Arguments& arguments) {
  return ToJs(scope, scope.realm().shared().call(ToValue(scope, arguments[0]).text(),
                                                 ToValue(scope, arguments[1])));
}

JsValue CompileReader(Scope& scope, const Arguments& arguments) {
  return scope.realm().shared().compile_reader(scope, ToValue(scope, arguments[0]));
}

template <Binding kBinding>
void Dispatch(const Arguments& arguments) {
  v8::Isolate* const isolate = arguments.GetIsolate();
  try {
    Scope scope(*static_cast<Realm*>(arguments.Data().As<v8::External>()->Value()));
    const JsValue result = kBinding(scope, arguments);
    if (!result.IsEmpty()) arguments.GetReturnValue().Set(result);
  } catch (const std::exception& error) {
    // A C++ exception must not cross V8's frames.
    isolate->ThrowError(ToJs(isolate, error.what()));
  }
}

}  // namespace

JsValue MakeBindings(Scope& scope) {
  const v8::Local<v8::Object> bindings = v8::Object::New(scope.isolate());
  const JsValue realm = v8::External::New(scope.isolate(), &scope.realm());
  const auto add = [&](std::string_view name, v8::FunctionCallback callback) {
    scope.Take(bindings->Set(scope.context(), ToJs(scope.isolate(), name),
                             scope.Take(v8::Function::New(scope.context(), callback, realm))));
  };
  add("wantsLog", Dispatch<WantsLog>);
  add("log", Dispatch<Log>);
  add("parseDate", Dispatch<ParseDay>);
  add("checkSelector", Dispatch<CheckSelector>);
  add("pathReadings", Dispatch<Readings>);
  add("applyMapper", Dispatch<CallMapper>);
  add("clone", Dispatch<Clone>);
  add("missed", Dispatch<Missed>);
  add("loadUnderscore", Dispatch<LoadUnderscore>);
  add("call", Dispatch<CallExtension>);
  add("compileReader", Dispatch<CompileReader>);
  return bindings;
}

}  // namespace quern
