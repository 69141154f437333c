#include "script/inspector.h"

#include <node.h>
#include <v8-cppgc.h>
#include <v8-locker.h>

#include <optional>

#include "script/convert.h"

namespace quern {
namespace {

// newGlobal gives the global object of a new context, or undefined if the port is taken.
constexpr const char* kBootstrap = R"js(
const inspector = require("inspector");
const vm = require("vm");
return {
  newGlobal(port) {
    if (!inspector.url()) {
      inspector.open(port, "127.0.0.1");
      if (!inspector.url()) return undefined;
      require("fs").writeSync(2, "Waiting for a debugger: open chrome://inspect, or attach VS Code.\n");
      inspector.waitForDebugger();
    }
    return vm.createContext(vm.constants.DONT_CONTEXTIFY, { name: "Quern" });
  },
  pause: (main) => () => process.binding("inspector").callAndPauseOnStart(main, undefined),
};
)js";

}  // namespace

struct Inspector::State {
  DebuggerPort debugger;
  std::shared_ptr<node::InitializationResult> process;
  node::MultiIsolatePlatform* platform = nullptr;
  std::unique_ptr<node::CommonEnvironmentSetup> setup;
  std::optional<v8::Locker> locker;
  v8::Global<v8::Value> exports;
};

Inspector::Inspector(DebuggerPort debugger) : state_(std::make_unique<State>(debugger)) {
  using namespace node::ProcessInitializationFlags;  // NOLINT(google-build-using-namespace)
  state_->process = node::InitializeOncePerProcess(
      {"quern", "--no-deprecation"},
      {kNoInitializeV8, kNoInitializeNodeV8Platform, kNoInitializeCppgc, kDisableNodeOptionsEnv,
       kNoStdioInitialization, kNoDefaultSignalHandling});
  Check(!state_->process->early_return(), "Node starts");
}

Inspector::~Inspector() = default;

std::unique_ptr<v8::Platform> Inspector::MakePlatform() {
  std::unique_ptr<node::MultiIsolatePlatform> platform = node::MultiIsolatePlatform::Create(1);
  state_->platform = platform.get();
  cppgc::InitializeProcess(platform->GetPageAllocator());
  return platform;
}

v8::Isolate* Inspector::MakeIsolate() {
  std::vector<std::string> errors;
  state_->setup = node::CommonEnvironmentSetup::Create(
      state_->platform, &errors, state_->process->args(), state_->process->exec_args());
  Check(state_->setup != nullptr, "Node makes an environment");
  v8::Isolate* const isolate = state_->setup->isolate();
  state_->locker.emplace(isolate);
  const v8::Isolate::Scope entered(isolate);
  const v8::HandleScope handles(isolate);
  const v8::Context::Scope in_node(state_->setup->context());
  state_->exports.Reset(isolate,
                        node::LoadEnvironment(state_->setup->env(), kBootstrap).ToLocalChecked());
  return isolate;
}

std::unique_ptr<Realm> Inspector::MakeRealm(Libraries& libraries) {
  v8::Isolate* const isolate = libraries.isolate();
  const v8::HandleScope handles(isolate);
  const v8::Local<v8::Context> context = state_->setup->context();
  const v8::Context::Scope in_node(context);
  const auto exported = [&](std::string_view name) {
    const auto exports = state_->exports.Get(isolate).As<v8::Object>();
    return exports->Get(context, ToJs(isolate, name)).ToLocalChecked().As<v8::Function>();
  };
  JsValue port = v8::Number::New(isolate, state_->debugger.port);
  JsValue global;
  const v8::TryCatch caught(isolate);
  if (!exported("newGlobal")->Call(context, port, 1, &port).ToLocal(&global) ||
      !global->IsObject()) {
    throw Error(ErrorCode::kUsage, "cannot listen for a debugger on port {}; try --inspect=0",
                state_->debugger.port);
  }
  return std::make_unique<Realm>(
      libraries, global.As<v8::Object>()->GetCreationContextChecked(isolate),
      state_->debugger.pause ? exported("pause") : v8::Local<v8::Function>());
}

}  // namespace quern
