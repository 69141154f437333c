#pragma once

#include <v8-platform.h>

#include <memory>

#include "script/realm.h"
#include "script/session.h"

namespace quern {

// Lets Chrome DevTools or VS Code debug scripts. libnode does not export V8's inspector, so this
// starts Node, whose own serves the protocol. Scripts still get a context with nothing of Node's.
class Inspector {
 public:
  // Comes before V8 is initialised, as does MakePlatform.
  explicit Inspector(DebuggerPort debugger);
  ~Inspector();

  std::unique_ptr<v8::Platform> MakePlatform();
  // Comes after. The isolate stays locked to this thread.
  v8::Isolate* MakeIsolate();
  // The first call waits for a debugger. Throws kUsage if it cannot listen.
  std::unique_ptr<Realm> MakeRealm(Libraries& libraries);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace quern
