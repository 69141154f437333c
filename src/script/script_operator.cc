#include "script/script_operator.h"

#include <v8-external.h>
#include <v8-typed-array.h>

#include <exception>

#include "exec/columns/column_store.h"
#include "script/convert.h"
#include "script/script_array.h"

namespace quern {
namespace {

class V8Operator : public ScriptOperator {
 public:
  V8Operator(Realm& realm, ScriptEngine& engine, uint32_t index)
      : realm_(realm), index_(index), keys_(engine, Shape()) {}

  void Start(uint32_t task, uint64_t room, MoreRuns more) override {
    Scope scope(realm_);
    more_ = std::move(more);
    failure_ = nullptr;
    const JsValue fetch = scope.Take(
        v8::Function::New(scope.context(), Fetch, v8::External::New(scope.isolate(), this)));
    Invoke(scope, "start",
           {NewNumber(scope, task), NewNumber(scope, static_cast<double>(room)), fetch});
  }

  void Push(const Vector* elements) override {
    Scope scope(realm_);
    Invoke(scope, "push", {elements != nullptr ? RowsOf(scope, *elements) : ToJs(scope, Value())});
  }

  std::optional<Output> Pull(uint32_t rows) override {
    Scope scope(realm_);
    const JsValue elements = Invoke(scope, "pull", {NewNumber(scope, rows)});
    if (!elements->IsArray()) return {};
    Output output{WrapArray(scope, elements)};
    const JsValue keys = Invoke(scope, "takeKeys", {});
    if (keys->IsObject()) output.keys = ReadKeys(scope, keys, output.elements.size());
    return output;
  }

 private:
  // The script may catch what Fetch throws, and a failure to read must still end the task.
  JsValue Invoke(Scope& scope, std::string_view method, std::initializer_list<JsValue> arguments) {
    const JsValue self = scope.At(scope.Runtime("operators"), index_);
    JsValue result;
    try {
      result = scope.Call(scope.Get(self, method), arguments, self);
    } catch (const Error&) {
      if (!failure_) throw;
    }
    if (failure_) std::rethrow_exception(failure_);
    return result;
  }

  Vector ReadKeys(Scope& scope, JsValue keys, size_t rows) {
    if (scope.Get(keys, "restarted")->IsTrue()) keys_.Clear();
    keys_.Append(Vector::Of(ToValue(scope, scope.Get(keys, "added")).items()));
    Buffer<uint32_t> ids(rows);
    scope.Get(keys, "ids").As<v8::TypedArray>()->CopyContents(ids.data(), rows * sizeof ids[0]);
    return keys_.rows().Take(ids);
  }

  static JsValue ToScript(Scope& scope, const ValueRuns& runs) {
    v8::LocalVector<v8::Value> keys(scope.isolate());
    for (size_t row = 0; row < runs.keys.size(); ++row)
      keys.push_back(ToJs(scope, runs.keys.At(row)));
    v8::LocalVector<v8::Value> parts(
        scope.isolate(), {NewArray(scope, keys), NewIndexes(scope, runs.starts),
                          RowsOf(scope, runs.values), v8::Boolean::New(scope.isolate(), runs.open),
                          v8::Boolean::New(scope.isolate(), runs.continued)});
    return NewArray(scope, parts);
  }

  static void Fetch(const v8::FunctionCallbackInfo<v8::Value>& arguments) {
    auto& self = *static_cast<V8Operator*>(arguments.Data().As<v8::External>()->Value());
    try {
      const std::optional<ValueRuns> runs = self.more_();
      Scope scope(self.realm_);
      if (runs) arguments.GetReturnValue().Set(ToScript(scope, *runs));
    } catch (const std::exception& error) {
      // A C++ exception must not cross V8's frames.
      self.failure_ = std::current_exception();
      arguments.GetIsolate()->ThrowError(ToJs(arguments.GetIsolate(), error.what()));
    }
  }

  Realm& realm_;
  const uint32_t index_;
  MoreRuns more_;
  std::exception_ptr failure_;
  ColumnStore keys_;  // By the number that the runtime gave each.
};

}  // namespace

std::shared_ptr<ScriptOperator> MakeScriptOperator(Realm& realm, ScriptEngine& engine,
                                                   uint32_t index) {
  return std::make_shared<V8Operator>(realm, engine, index);
}

}  // namespace quern
