#include "script/wasm_instance.h"

#include <sys/mman.h>
#include <v8-external.h>

#include "script/convert.h"

namespace quern {
namespace {

class V8WasmInstance : public WasmInstance {
 public:
  V8WasmInstance(Scope& scope, std::string_view module, std::function<void(uint32_t)> host)
      : realm_(scope.realm()), host_(std::move(host)) {
    const v8::Local<v8::ArrayBuffer> bytes = v8::ArrayBuffer::New(scope.isolate(), module.size());
    module.copy(static_cast<char*>(bytes->Data()), module.size());
    const JsValue call = scope.Take(
        v8::Function::New(scope.context(), CallHost, v8::External::New(scope.isolate(), this)));
    const JsValue exports = scope.Call("instantiate", {bytes, call});
    run_.Reset(scope.isolate(), scope.Get(exports, "run"));
    memory_ = scope.Get(scope.Get(exports, "memory"), "buffer")
                  .As<v8::SharedArrayBuffer>()
                  ->GetBackingStore();
  }

  // The mapping stays until V8 collects the instance, but its pages can go now.
  ~V8WasmInstance() override { madvise(memory_->Data(), memory_->ByteLength(), MADV_DONTNEED); }

  char* memory() const override { return static_cast<char*>(memory_->Data()); }

  void Run(uint32_t first, uint32_t second) override {
    Scope scope(realm_);
    scope.Call(run_.Get(scope.isolate()), {NewNumber(scope, first), NewNumber(scope, second)});
  }

 private:
  static void CallHost(const v8::FunctionCallbackInfo<v8::Value>& arguments) {
    auto& self = *static_cast<V8WasmInstance*>(arguments.Data().As<v8::External>()->Value());
    try {
      self.host_(arguments[0].As<v8::Uint32>()->Value());
    } catch (const std::exception& error) {
      // A C++ exception must not cross V8's frames.
      arguments.GetIsolate()->ThrowError(ToJs(arguments.GetIsolate(), error.what()));
    }
  }

  Realm& realm_;
  std::function<void(uint32_t)> host_;
  v8::Global<v8::Value> run_;
  std::shared_ptr<v8::BackingStore> memory_;
};

}  // namespace

std::unique_ptr<WasmInstance> InstantiateWasm(Realm& realm, std::string_view module,
                                              std::function<void(uint32_t)> host) {
  Scope scope(realm);
  return std::make_unique<V8WasmInstance>(scope, module, std::move(host));
}

}  // namespace quern
