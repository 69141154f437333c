// Models of the built-in functions and methods, Underscore and the query API. A call that has no
// model is a call of unknown code.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "optimize/interpreter.h"

namespace quern::optimize {

// A place that asks whether a stored record has a property. Projection gives a missing one the
// value undefined, so either the place is rewritten to ask about that, or the record is whole.
struct PresenceTest {
  const Node* node = nullptr;
  Values subject;
  bool rewritable = true;
};

class Library {
 public:
  Library(Interpreter& interpreter, Activity& top_level);

  // Unset for a name that JavaScript and Quern do not define.
  std::optional<Values> Global(std::string_view name);
  Values Member(const Object& builtin, const std::string& name);

  Values CallFunction(const std::string& name, const Invocation& call);
  // On primitives and on objects of built-in types.
  Values CallMethod(const std::string& name, const Invocation& call);
  Values CallHasOwnProperty(const Invocation& call);

  // What for…of gives.
  Values ItemsOf(const Values& iterable);
  Values ToNumber(const Values& values);
  // For an object that is being made.
  void CopyMembers(const Values& from, Object& into);
  Values TestPresence(const Values& subject, const Values& key);

  std::vector<PresenceTest>& presence_tests() { return presence_tests_; }

 private:
  Values Builtin(const std::string& name);
  Values CallQueryFunction(const std::string& name, const Invocation& call);

  Interpreter& interpreter_;
  Heap& heap_;
  Values params_;
  Values time_buckets_;
  std::map<std::string, Object*> builtins_;
  std::vector<PresenceTest> presence_tests_;
};

// The parts of the library.

// Global functions and the members of Math, Object and the like, by their dotted names.
bool IsStandardFunction(std::string_view name);
Values CallStandardFunction(Interpreter& interpreter, std::string_view name,
                            const Invocation& call);

bool IsUnderscoreFunction(std::string_view name);
Values CallUnderscore(Interpreter& interpreter, std::string_view name, const Arguments& arguments);
Values CallChainMethod(Interpreter& interpreter, Object& chain, std::string_view name,
                       Arguments arguments);

// These are also asked about receivers of other types, which `call.self` then leaves out.
std::optional<Values> CallArrayMethod(Interpreter& interpreter, std::string_view name,
                                      const Invocation& call);
std::optional<Values> CallKeyedMethod(Interpreter& interpreter, std::string_view name,
                                      const Invocation& call);
std::optional<Values> CallStringMethod(Interpreter& interpreter, std::string_view name,
                                       const Invocation& call);
std::optional<Values> CallNumberMethod(Interpreter& interpreter, std::string_view name,
                                       const Invocation& call);
std::optional<Values> CallDateMethod(Interpreter& interpreter, std::string_view name,
                                     const Invocation& call);
std::optional<Values> CallRegExpMethod(Interpreter& interpreter, std::string_view name,
                                       const Invocation& call);

// The member of a Map's Object that holds its keys. The values are unnamed.
inline constexpr const char* kMapKeys = "[[keys]]";

// A new array of two items.
Values PairOf(Interpreter& interpreter, const Values& first, const Values& second);

// Whether `name` is among the words of `list`, which are separated by spaces.
bool IsAmong(std::string_view name, std::string_view list);

}  // namespace quern::optimize
