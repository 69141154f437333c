#include "script/realm.h"

#include "script/bindings.h"
#include "script/convert.h"
#include "script/embedded.h"
#include "script/fault_reader.h"
#include "script/tiering.h"

namespace quern {

v8::Local<v8::Script> Libraries::Bind(v8::Global<v8::UnboundScript>& cached, const char* before,
                                      const char* source, const char* after) {
  if (cached.IsEmpty()) {
    v8::ScriptCompiler::Source text(ToJs(isolate_, std::string(before) + source + after));
    cached.Reset(isolate_,
                 v8::ScriptCompiler::CompileUnboundScript(isolate_, &text).ToLocalChecked());
  }
  return cached.Get(isolate_)->BindToCurrentContext();
}

v8::Local<v8::Script> Libraries::Runtime() {
  return Bind(runtime_, "(function (host) {", quern_runtime_source, "return bundle.runtime; })");
}

v8::Local<v8::Script> Libraries::Underscore() {
  return Bind(underscore_, "(function () { const module = {}, exports = {};",
              quern_underscore_source, "\nreturn module.exports; })");
}

Realm::Realm(Libraries& libraries, v8::Local<v8::Context> context, v8::Local<v8::Function> pause)
    : libraries_(libraries), pause_(libraries.isolate(), pause) {
  v8::Isolate* const isolate = libraries.isolate();
  const v8::HandleScope handles(isolate);
  context_.Reset(isolate, context.IsEmpty() ? v8::Context::New(isolate) : context);
  Scope scope(*this);
  const JsValue boot = scope.Take(libraries.Runtime()->Run(scope.context()));
  runtime_.Reset(isolate, scope.Call(boot, {MakeBindings(scope)}).As<v8::Object>());
}

JsValue Realm::Paused(Scope& scope, JsValue function) const {
  if (pause_.IsEmpty() || !function->IsFunction()) return function;
  return scope.Call(pause_.Get(scope.isolate()), {function});
}

Scope::Scope(Realm& realm)
    : realm_(realm),
      isolate_(realm.libraries().isolate()),
      handles_(isolate_),
      context_(realm.context_.Get(isolate_)),
      entered_(context_),
      caught_(isolate_) {
  UpdateTiering();
}

JsValue Scope::Get(JsValue object, std::string_view name) {
  return Take(object.As<v8::Object>()->Get(context_, ToJs(isolate_, name, /*internalize=*/true)));
}

JsValue Scope::At(JsValue array, uint32_t index) {
  return Take(array.As<v8::Object>()->Get(context_, index));
}

JsValue Scope::Runtime(std::string_view name) { return Get(realm_.runtime_.Get(isolate_), name); }

JsValue Scope::Call(JsValue function, std::initializer_list<JsValue> arguments, JsValue receiver) {
  const JsValue result = Take(function.As<v8::Function>()->Call(
      context_, receiver.IsEmpty() ? v8::Undefined(isolate_).As<v8::Value>() : receiver,
      static_cast<int>(arguments.size()), const_cast<JsValue*>(arguments.begin())));
  ThrowIfMissed();
  return result;
}

void Scope::ThrowIfMissed() {
  std::set<std::string>& missed = realm_.shared().missed;
  if (missed.empty()) return;
  std::vector<std::string> names(missed.begin(), missed.end());
  missed.clear();
  throw MissedProperties(std::move(names));
}

void Scope::Throw() {
  Check(caught_.HasCaught(), "a failed call into V8 has an exception");
  const JsValue exception = caught_.Exception();
  const v8::Local<v8::Message> message = caught_.Message();
  caught_.Reset();
  ThrowIfMissed();
  throw UncaughtException(ReadFault(*this, exception, message));
}

}  // namespace quern
