#pragma once

#include <v8-container.h>
#include <v8-context.h>
#include <v8-exception.h>
#include <v8-function.h>
#include <v8-isolate.h>
#include <v8-script.h>

#include <functional>
#include <initializer_list>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "script/fault.h"
#include "script/session.h"

namespace quern {

using JsValue = v8::Local<v8::Value>;

// Quern's own JavaScript, compiled once and run in every context.
class Libraries {
 public:
  explicit Libraries(v8::Isolate* isolate) : isolate_(isolate) {}

  v8::Isolate* isolate() const { return isolate_; }
  // Each is a script that yields a function. These need an entered context.
  v8::Local<v8::Script> Runtime();
  v8::Local<v8::Script> Underscore();

 private:
  v8::Local<v8::Script> Bind(v8::Global<v8::UnboundScript>& cached, const char* before,
                             const char* source, const char* after);

  v8::Isolate* isolate_;
  v8::Global<v8::UnboundScript> runtime_;
  v8::Global<v8::UnboundScript> underscore_;
};

class Scope;

// A V8 context with the runtime in it. JavaScript is touched only through a Scope.
class Realm {
 public:
  static constexpr int kStackFrames = 32;

  // It makes its own context unless it is given one. `pause` turns a function into one that stops
  // a debugger at its first statement.
  explicit Realm(Libraries& libraries, v8::Local<v8::Context> context = {},
                 v8::Local<v8::Function> pause = {});

  JsValue Paused(Scope& scope, JsValue function) const;

  // What the runtime's calls into C++ work on.
  struct Shared {
    Logs logs;
    size_t logged_bytes = 0;
    bool muted = false;
    size_t table_limit = SIZE_MAX;
    std::set<std::string> missed;
    ScriptSetup::Call call;
    // Set while a twin's factory runs.
    std::function<JsValue(Scope&, const Value& request)> compile_reader;
  };
  // The user's script, for errors.
  struct UserScript {
    int id = -1;
    std::string name;
    std::string source;
    std::vector<uint32_t> callback_lines;
  };

  Libraries& libraries() const { return libraries_; }
  Shared& shared() { return shared_; }
  UserScript& script() { return script_; }

 private:
  friend class Scope;

  Libraries& libraries_;
  v8::Global<v8::Context> context_;
  v8::Global<v8::Function> pause_;
  v8::Global<v8::Object> runtime_;
  Shared shared_;
  UserScript script_;
};

// Enters a realm. A JavaScript exception leaves through it as an UncaughtException.
class Scope {
 public:
  explicit Scope(Realm& realm);

  Realm& realm() const { return realm_; }
  v8::Isolate* isolate() const { return isolate_; }
  v8::Local<v8::Context> context() const { return context_; }

  // The result of a V8 call that may have thrown.
  template <typename T>
  v8::Local<T> Take(v8::MaybeLocal<T> result) {
    v8::Local<T> value;
    if (!result.ToLocal(&value)) Throw();
    return value;
  }
  void Take(v8::Maybe<bool> result) {
    if (result.IsNothing()) Throw();
  }

  JsValue Get(JsValue object, std::string_view name);
  JsValue At(JsValue array, uint32_t index);
  // A member of the runtime's export.
  JsValue Runtime(std::string_view name);

  // These throw MissedProperties if the call read a property that was left out.
  JsValue Call(JsValue function, std::initializer_list<JsValue> arguments, JsValue receiver = {});
  JsValue Call(std::string_view runtime_function, std::initializer_list<JsValue> arguments) {
    return Call(Runtime(runtime_function), arguments);
  }

 private:
  [[noreturn]] void Throw();
  void ThrowIfMissed();

  Realm& realm_;
  v8::Isolate* isolate_;
  v8::HandleScope handles_;
  v8::Local<v8::Context> context_;
  v8::Context::Scope entered_;
  v8::TryCatch caught_;
};

}  // namespace quern
