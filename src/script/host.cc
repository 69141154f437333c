#include <libplatform/libplatform.h>
#include <v8-array-buffer.h>
#include <v8-initialization.h>

#include <cstdlib>
#include <deque>

#include "script/inspector.h"
#include "script/realm.h"
#include "script/session.h"
#include "script/tiering.h"
#include "script/v8_session.h"

namespace quern {
namespace {

// Every core already has a worker, so V8's helper threads would only compete with them.
// Left alone, the young generation grows through a long query to many times this size.
constexpr const char* kFlags = "--single-threaded --no-flush-bytecode --max-semi-space-size=4";
// A routine is small and hot, does not recurse, and is stopped by the end of its process. The last
// flag keeps a script's own asm.js from becoming WebAssembly too.
constexpr const char* kWasmFlags =
    "--no-liftoff --no-wasm-lazy-compilation --no-wasm-stack-checks --no-wasm-loop-unrolling "
    "--no-wasm-loop-peeling --no-wasm-inlining --no-validate-asm";

// A query can need two contexts: one for the user's text, and one for the optimiser's.
// Each takes most of a millisecond to make, so these last for a burst of queries.
constexpr size_t kSpareRealms = 8;

void (*on_out_of_memory)() = nullptr;

// V8's usual platform, except that Date.now() is whatever the query says.
class FrozenClockPlatform : public v8::Platform {
 public:
  explicit FrozenClockPlatform(std::unique_ptr<v8::Platform> inner) : inner_(std::move(inner)) {}

  v8::Platform* inner() { return inner_.get(); }
  int64_t& now() { return now_; }

  double CurrentClockTimeMillis() override { return static_cast<double>(now_); }

  v8::PageAllocator* GetPageAllocator() override { return inner_->GetPageAllocator(); }
  int NumberOfWorkerThreads() override { return 0; }
  double MonotonicallyIncreasingTime() override { return inner_->MonotonicallyIncreasingTime(); }
  v8::TracingController* GetTracingController() override { return inner_->GetTracingController(); }
  std::shared_ptr<v8::TaskRunner> GetForegroundTaskRunner(v8::Isolate* isolate,
                                                          v8::TaskPriority priority) override {
    return inner_->GetForegroundTaskRunner(isolate, priority);
  }

 private:
  std::unique_ptr<v8::JobHandle> CreateJobImpl(v8::TaskPriority priority,
                                               std::unique_ptr<v8::JobTask> task,
                                               const v8::SourceLocation& location) override {
    return inner_->CreateJob(priority, std::move(task), location);
  }
  void PostTaskOnWorkerThreadImpl(v8::TaskPriority priority, std::unique_ptr<v8::Task> task,
                                  const v8::SourceLocation& location) override {
    inner_->PostTaskOnWorkerThread(priority, std::move(task), location);
  }
  void PostDelayedTaskOnWorkerThreadImpl(v8::TaskPriority priority, std::unique_ptr<v8::Task> task,
                                         double delay,
                                         const v8::SourceLocation& location) override {
    inner_->PostDelayedTaskOnWorkerThread(priority, std::move(task), delay, location);
  }

  std::unique_ptr<v8::Platform> inner_;
  int64_t now_ = 0;
};

}  // namespace

struct ScriptHost::State {
  std::optional<Inspector> inspector;
  std::optional<FrozenClockPlatform> platform;
  std::unique_ptr<v8::ArrayBuffer::Allocator> allocator;
  v8::Isolate* isolate = nullptr;
  std::unique_ptr<Libraries> libraries;
  std::deque<std::unique_ptr<Realm>> spare;
};

ScriptHost::ScriptHost(uint64_t heap_bytes, void (*out_of_memory)(),
                       std::optional<DebuggerPort> debugger)
    : state_(std::make_unique<State>()) {
  // Neither the machine's zone nor its language may show in a result.
  setenv("TZ", "UTC", /*overwrite=*/1);
  setenv("LC_ALL", "en_US", /*overwrite=*/1);
  on_out_of_memory = out_of_memory;
  v8::V8::SetFlagsFromString(kFlags);
  v8::V8::SetFlagsFromString(kWasmFlags);
  v8::V8::SetFlagsFromString(kTieringFlags);
  // A request for an impossible array is reported as a fatal error, not as a lack of memory.
  v8::V8::SetFatalErrorHandler([](const char* /*file*/, int /*line*/, const char* message) {
    if (std::string_view(message).find("invalid size") != std::string_view::npos) {
      on_out_of_memory();
    }
  });
  v8::V8::InitializePlatform(
      &state_->platform.emplace(debugger ? state_->inspector.emplace(*debugger).MakePlatform()
                                         : v8::platform::NewSingleThreadedDefaultPlatform()));
  v8::V8::Initialize();

  state_->allocator.reset(v8::ArrayBuffer::Allocator::NewDefaultAllocator());
  v8::Isolate::CreateParams params;
  params.array_buffer_allocator = state_->allocator.get();
  params.constraints.ConfigureDefaultsFromHeapSize(0, heap_bytes);
  params.oom_error_callback = [](const char* /*where*/, const v8::OOMDetails& /*details*/) {
    on_out_of_memory();
  };
  state_->isolate = debugger ? state_->inspector->MakeIsolate() : v8::Isolate::New(params);
  state_->isolate->Enter();
  state_->isolate->SetCaptureStackTraceForUncaughtExceptions(true, Realm::kStackFrames);
  state_->libraries = std::make_unique<Libraries>(state_->isolate);
}

// The process is about to end, which frees V8 faster than V8 can.
ScriptHost::~ScriptHost() { std::ignore = state_.release(); }

std::unique_ptr<ScriptSession> ScriptHost::NewSession() {
  StartTiering();
  if (state_->spare.empty()) {
    state_->spare.push_back(state_->inspector ? state_->inspector->MakeRealm(*state_->libraries)
                                              : std::make_unique<Realm>(*state_->libraries));
  }
  auto session = MakeSession(std::move(state_->spare.front()), state_->platform->now());
  state_->spare.pop_front();
  return session;
}

bool ScriptHost::Tidy() {
  if (v8::platform::PumpMessageLoop(state_->platform->inner(), state_->isolate)) return true;
  if (state_->spare.size() == kSpareRealms) return false;
  state_->spare.push_back(std::make_unique<Realm>(*state_->libraries));
  return true;
}

}  // namespace quern
