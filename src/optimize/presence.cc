// No stored property is undefined, so whether a record has one shows in its value.
#include <fmt/format.h>

#include <optional>

#include "optimize/library.h"
#include "optimize/rewrite.h"

namespace quern::optimize {
namespace {

// An inherited value is a method, or the prototype itself. The second argument of the last is the
// record's `hasOwnProperty`, which a property can hide.
constexpr std::string_view kDefinitions =
    "const $quern_in = (value) => value !== void 0,"
    " $quern_own = (value) => value !== void 0 && typeof value !== 'function' &&"
    " value !== {}.__proto__,"
    " $quern_ownMethod = (value, method) =>"
    " method === void 0 || typeof method === 'function' ? $quern_own(value) : method();";

struct Form {
  const Node* subject;
  const Node* key;
  std::string_view function;
};

std::optional<Form> FormOf(const Node& test) {
  if (test.is(Kind::kBinary)) return Form{&test.Get(Role::kRight), &test.Get(Role::kLeft), "in"};
  if (!test.is(Kind::kCall) || test.optional) return std::nullopt;
  const Node& callee = test.Get(Role::kCallee);
  const std::vector<Node*>& arguments = test.Arguments();
  if (IsMember(callee, "hasOwnProperty") && !callee.optional && arguments.size() == 1) {
    return Form{&callee.Get(Role::kObject), arguments[0], "ownMethod"};
  }
  const bool named =
      IsAmong(callee.text, "_.has Object.hasOwn Object.prototype.hasOwnProperty.call") &&
      !AnyNode(callee, [](const Node& part) {
        return part.is(Kind::kIdentifier) && !part.variable->writes.empty();
      });
  if (!named || arguments.size() != 2) return std::nullopt;
  return Form{arguments[0], arguments[1], "own"};
}

bool IsAsStored(const Object* properties) {
  return !properties->escaped && !properties->changed_late;
}

}  // namespace

void RewritePresenceTests(Rewrite& rewrite) {
  const bool allowed = MayRewrite(rewrite.interpreter);
  bool defined = false;
  for (PresenceTest& test : rewrite.interpreter.library().presence_tests()) {
    const std::optional<Form> form = FormOf(*test.node);
    test.rewritable = test.rewritable && allowed && form && !test.subject.empty() &&
                      IsPlainRead(*form->subject) && IsPlainRead(*form->key) &&
                      std::ranges::all_of(test.subject.objects, IsAsStored);
    if (!form || !test.rewritable) {
      for (Tap* tap : test.subject.taps) tap->ObserveWhole();
      continue;
    }
    if (!std::exchange(defined, true)) {
      rewrite.edits.Prepend(rewrite.interpreter.script().program(), kDefinitions);
    }
    rewrite.edits.Replace(*test.node, [form = *form](Printer& printer) {
      std::string arguments = printer.PrintMember(*form.subject, *form.key);
      if (form.function == "ownMethod") {
        arguments += ", " + printer.PrintMember(*form.subject, "hasOwnProperty");
      }
      return fmt::format("$quern_{}({})", form.function, arguments);
    });
  }
}

}  // namespace quern::optimize
