#include "script/v8_session.h"

#include <algorithm>

#include "base/json.h"
#include "plan/plan_reader.h"
#include "script/convert.h"
#include "script/loops/loops.h"
#include "script/script_array.h"
#include "script/script_operator.h"
#include "script/v8_merge_probe.h"
#include "script/wasm_instance.h"

namespace quern {
namespace {

// V8 counts UTF-16 units.
uint32_t ByteOffset(std::string_view text, int units) {
  uint32_t at = 0;
  for (; at < text.size(); ++at) {
    const auto byte = static_cast<uint8_t>(text[at]);
    if ((byte & 0xC0) == 0x80) continue;
    if (units <= 0) break;
    units -= byte >= 0xF0 ? 2 : 1;
  }
  return at;
}

class V8Session : public ScriptSession {
 public:
  V8Session(std::unique_ptr<Realm> realm, int64_t& clock)
      : realm_(std::move(realm)), clock_(clock), loops_{*realm_} {}

  Plan Load(const ScriptSetup& setup, const Snapshot& snapshot) override {
    loops_.snapshot = &snapshot;
    clock_ = setup.now;
    seed_ = setup.seed;
    Seed(UINT32_MAX, 0);
    realm_->shared().muted = setup.rewritten;
    realm_->shared().table_limit = setup.table_limit;
    realm_->shared().call = setup.call;
    Scope scope(*realm_);
    scope.Call("start", {ToJs(scope.isolate(), setup.params),
                         v8::Boolean::New(scope.isolate(), setup.rewritten)});
    const Value data =
        ToValue(scope, scope.Call("plan", {realm_->Paused(scope, RunTopLevel(scope, setup)),
                                           v8::Boolean::New(scope.isolate(), setup.trace),
                                           v8::Boolean::New(scope.isolate(), setup.check)}));
    plan_text_ = ToJson(data);
    Plan plan = ReadPlan(data);
    plan.callbacks = LocateCallbacks(scope);
    return plan;
  }

  const std::string& plan_text() const override { return plan_text_; }

  Builtins builtins() override {
    Scope scope(*realm_);
    const Value state = ToValue(scope, scope.Call("builtinsState", {}));
    if (state == Value::String("intact")) return Builtins::kIntact;
    return state == Value::String("replaced") ? Builtins::kReplaced : Builtins::kInherited;
  }

  void KeepRecordsForErrors() override { loops_.keep_records = true; }

  void StartTask(uint32_t stage, uint32_t index) override {
    realm_->shared().muted = false;
    Seed(stage, index);
    Scope scope(*realm_);
    scope.Call("startTask", {NewNumber(scope, stage), NewNumber(scope, index)});
  }

  std::string TakeTrace() override {
    Scope scope(*realm_);
    return ToText(scope.isolate(), scope.Call("takeTrace", {}));
  }

  Logs TakeLogs() override {
    realm_->shared().logged_bytes = 0;
    return std::exchange(realm_->shared().logs, {});
  }

  void TakeCounts(std::map<std::string, double>& counters) override {
    Scope scope(*realm_);
    const Value counts = ToValue(scope, scope.Call("takeCounts", {}));
    for (const Value& pair : counts.items()) {
      counters[pair.items()[0].text()] += pair.items()[1].number();
    }
  }

  void CollectGarbage() override { realm_->libraries().isolate()->LowMemoryNotification(); }

  std::unique_ptr<WasmInstance> Instantiate(std::string_view module,
                                            std::function<void(uint32_t)> host) override {
    return InstantiateWasm(*realm_, module, std::move(host));
  }

  std::function<Value(const Value&)> MakeFunction(const std::string& text) override {
    Scope scope(*realm_);
    const auto function =
        std::make_shared<v8::Global<v8::Value>>(scope.isolate(), Evaluate(scope, text));
    return [this, function](const Value& argument) {
      Scope inner(*realm_);
      return ToValue(inner, inner.Call(function->Get(inner.isolate()), {ToJs(inner, argument)}));
    };
  }

  Value OuterValues(uint32_t callback, const std::string& function) override {
    Scope scope(*realm_);
    const JsValue read = function.empty() ? ToJs(scope, Value()) : Evaluate(scope, function);
    return ToValue(scope, scope.Call("outerValues", {NewNumber(scope, callback), read}));
  }

  bool uses_derived() const override { return uses_derived_; }

  std::shared_ptr<ScriptOperator> MakeOperator(uint32_t index) override {
    return MakeScriptOperator(*realm_, *this, index);
  }

  std::shared_ptr<MergeProbe> MakeProbe(uint32_t callback, bool read_only) override {
    return MakeMergeProbe(*realm_, callback, read_only);
  }

  std::shared_ptr<ElementLoop> MakeLoop(ElementLoopSpec spec) override {
    uses_derived_ |= std::ranges::any_of(spec.outputs, &ElementLoopSpec::Output::guard);
    return MakeElementLoop(loops_, std::move(spec));
  }
  std::shared_ptr<RangeLoop> MakeLoop(RangeLoopSpec spec) override {
    uses_derived_ |= spec.use_twin;
    return MakeRangeLoop(loops_, std::move(spec));
  }

  std::shared_ptr<ScriptArray> NewArray() override {
    Scope scope(*realm_);
    return WrapArray(scope, ArrayOf(scope, {})).script;
  }

  Vector Flatten(const Vector& values) override {
    Scope scope(*realm_);
    return WrapArray(scope, scope.Call("flatten", {RowsOf(scope, values)}));
  }

  std::string Serialize(const Vector& values) override {
    Vector padded{.codes = values.codes, .script = values.script};
    padded.codes.insert(padded.codes.begin(), 0);
    Scope scope(*realm_);
    try {
      return SerializeValue(
          scope, scope.Call("takeRows", {ArrayOf(scope, padded), NewIndexes(scope, padded.codes)}));
    } catch (const UncaughtException& error) {
      ScriptFault fault = error.fault();
      fault.summary += " Only data can pass through a grouping or a sort, and a function cannot.";
      throw UncaughtException(std::move(fault));
    }
  }

  Vector Deserialize(std::string_view bytes) override {
    Scope scope(*realm_);
    return WrapArray(scope, DeserializeValue(scope, bytes));
  }

  void AppendJsonLines(const Vector& values, std::string& out) override {
    Scope scope(*realm_);
    out += ToText(scope.isolate(), scope.Call("jsonLines", {RowsOf(scope, values)}));
  }

 private:
  void Seed(uint32_t stage, uint32_t index) {
    Scope scope(*realm_);
    scope.Call("seedRandom",
               {NewNumber(scope, seed_), NewNumber(scope, stage), NewNumber(scope, index)});
  }

  // Returns `main`.
  JsValue RunTopLevel(Scope& scope, const ScriptSetup& setup) {
    realm_->script() = {.name = setup.name, .source = setup.source};
    v8::ScriptOrigin origin(ToJs(scope.isolate(), setup.name));
    const v8::Local<v8::Script> script = scope.Take(
        v8::Script::Compile(scope.context(), ToJs(scope.isolate(), setup.source), &origin));
    realm_->script().id = script->GetUnboundScript()->GetId();
    scope.Take(script->Run(scope.context()));
    // `const main` is no property of the global object.
    return Evaluate(scope, "typeof main === 'function' ? main : undefined");
  }

  static JsValue Evaluate(Scope& scope, std::string_view text) {
    const v8::Local<v8::Script> script =
        scope.Take(v8::Script::Compile(scope.context(), ToJs(scope.isolate(), text)));
    return scope.Take(script->Run(scope.context()));
  }

  std::vector<Callback> LocateCallbacks(Scope& scope) {
    Realm::UserScript& script = realm_->script();
    const JsValue functions = scope.Runtime("callbacks");
    std::vector<Callback> callbacks(functions.As<v8::Array>()->Length());
    for (size_t slot = 0; slot < callbacks.size(); ++slot) {
      const v8::Local<v8::Function> function = scope.At(functions, slot).As<v8::Function>();
      if (function->ScriptId() == script.id) {
        callbacks[slot] = {ByteOffset(script.source, function->GetScriptStartPosition()),
                           static_cast<uint32_t>(function->GetScriptLineNumber() + 1)};
      }
      script.callback_lines.push_back(callbacks[slot].line);
    }
    return callbacks;
  }

  std::unique_ptr<Realm> realm_;
  int64_t& clock_;
  LoopEnvironment loops_;
  uint32_t seed_ = 0;
  bool uses_derived_ = false;
  std::string plan_text_;
};

}  // namespace

std::unique_ptr<ScriptSession> MakeSession(std::unique_ptr<Realm> realm, int64_t& clock) {
  return std::make_unique<V8Session>(std::move(realm), clock);
}

}  // namespace quern
