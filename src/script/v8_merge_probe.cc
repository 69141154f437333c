#include "script/v8_merge_probe.h"

#include "script/convert.h"
#include "script/script_array.h"

namespace quern {
namespace {

class V8MergeProbe : public MergeProbe {
 public:
  V8MergeProbe(Scope& scope, JsValue probe)
      : realm_(scope.realm()), probe_(scope.isolate(), probe) {}

  std::optional<std::string> Try(const Vector& groups) override {
    Scope scope(realm_);
    const Value traits = Invoke(scope, "try", {RowsOf(scope, groups)});
    return traits.nullish() ? std::nullopt : std::optional(traits.text());
  }

  void Start(const std::string& traits) override {
    Scope scope(realm_);
    Invoke(scope, "start", {ToJs(scope.isolate(), traits)});
  }

  Buffer<uint32_t> FindUnusual(const Vector& results, uint32_t items) override {
    Scope scope(realm_);
    const Value found =
        Invoke(scope, "findUnusual", {RowsOf(scope, results), NewNumber(scope, items)});
    Buffer<uint32_t> rows;
    for (const Value& row : found.items()) rows.push_back(static_cast<uint32_t>(row.number()));
    return rows;
  }

  bool Passes(const Vector& groups) override {
    Scope scope(realm_);
    return Invoke(scope, "passes", {RowsOf(scope, groups)}).boolean();
  }

  bool Regroups(const Vector& partials) override {
    Scope scope(realm_);
    return Invoke(scope, "regroups", {RowsOf(scope, partials)}).boolean();
  }

 private:
  Value Invoke(Scope& scope, std::string_view method, std::initializer_list<JsValue> arguments) {
    const JsValue self = probe_.Get(scope.isolate());
    return ToValue(scope, scope.Call(scope.Get(self, method), arguments, self));
  }

  Realm& realm_;
  v8::Global<v8::Value> probe_;
};

}  // namespace

std::shared_ptr<MergeProbe> MakeMergeProbe(Realm& realm, uint32_t callback, bool read_only) {
  Scope scope(realm);
  return std::make_shared<V8MergeProbe>(
      scope, scope.Call("newProbe", {NewNumber(scope, callback),
                                     v8::Boolean::New(scope.isolate(), read_only)}));
}

}  // namespace quern
