#include "script/fault_reader.h"

#include <v8-debug.h>
#include <v8-json.h>

#include <algorithm>

#include "script/convert.h"

namespace quern {
namespace {

constexpr size_t kShownFrames = 10;

std::string SourceLine(std::string_view source, uint32_t line) {
  for (; line > 1; --line) source.remove_prefix(std::min(source.find('\n'), source.size() - 1) + 1);
  return std::string(source.substr(0, source.find_first_of("\r\n")));
}

std::string Summary(const Scope& scope, JsValue exception) {
  const v8::Local<v8::Context> context = scope.context();
  v8::Local<v8::String> text;
  const bool plain = exception->IsObject() && !exception->IsNativeError();
  if ((plain && v8::JSON::Stringify(context, exception).ToLocal(&text)) ||
      exception->ToString(context).ToLocal(&text)) {
    return ToText(scope.isolate(), text);
  }
  return "an exception that cannot be printed";
}

void ReadPlace(const Scope& scope, v8::Local<v8::Message> message, ScriptFault& fault) {
  const Realm::UserScript& script = scope.realm().script();
  const v8::Local<v8::StackTrace> stack = message->GetStackTrace();
  for (int i = 0; !stack.IsEmpty() && i < stack->GetFrameCount(); ++i) {
    const v8::Local<v8::StackFrame> frame = stack->GetFrame(scope.isolate(), i);
    if (frame->GetScriptId() != script.id || fault.stack.size() == kShownFrames) continue;
    if (fault.line == 0) {
      fault.line = frame->GetLineNumber();
      fault.column = frame->GetColumn();
    }
    const std::string place =
        fmt::format("{}:{}:{}", script.name, frame->GetLineNumber(), frame->GetColumn());
    const v8::Local<v8::String> function = frame->GetFunctionName();
    fault.stack.push_back(
        function.IsEmpty() || function->Length() == 0
            ? "at " + place
            : fmt::format("at {} ({})", ToText(scope.isolate(), function), place));
  }
  // A syntax error has a place but no frames.
  if (script.id == -1 || (fault.line == 0 && message->GetScriptOrigin().ScriptId() == script.id)) {
    fault.line = message->GetLineNumber(scope.context()).FromMaybe(0);
    fault.column = message->GetStartColumn() + 1;
  }
}

void ReadRecord(Scope& scope, ScriptFault& fault) {
  Realm& realm = scope.realm();
  const bool muted = std::exchange(realm.shared().muted, true);
  JsValue current;
  const bool found = scope.Runtime("takeCurrent")
                         .As<v8::Function>()
                         ->Call(scope.context(), scope.context()->Global(), 0, nullptr)
                         .ToLocal(&current);
  realm.shared().muted = muted;
  if (!found || !current->IsArray()) return;
  fault.record = ToText(scope.isolate(), scope.At(current, 1));
  // An error about a callback's result has no frame of the script's.
  const int slot = scope.At(current, 0).As<v8::Int32>()->Value();
  if (fault.line == 0 && slot >= 0) fault.line = realm.script().callback_lines.at(slot);
}

}  // namespace

ScriptFault ReadFault(Scope& scope, JsValue exception, v8::Local<v8::Message> message) {
  // Printing can run the script's own code, and what that throws is of no interest.
  const v8::TryCatch ignored(scope.isolate());
  ScriptFault fault{.summary = Summary(scope, exception)};
  if (!message.IsEmpty()) ReadPlace(scope, message, fault);
  ReadRecord(scope, fault);
  if (fault.line > 0) {
    fault.source_line = SourceLine(scope.realm().script().source, fault.line);
    fault.column = std::max<uint32_t>(fault.column, 1);
  }
  return fault;
}

}  // namespace quern
