#include <algorithm>
#include <optional>

#include "script/convert.h"
#include "script/loops/loops.h"
#include "script/loops/twin_columns.h"
#include "script/script_array.h"

namespace quern {
namespace {

using Call = RangeLoopSpec::Call;

class GeneratedRangeLoop : public RangeLoop {
 public:
  GeneratedRangeLoop(const LoopEnvironment& environment, RangeLoopSpec spec)
      : environment_(environment), spec_(std::move(spec)) {}

  Vector Run(ColumnBatch& batch, Indexes starts) override {
    Scope scope(environment_.realm);
    const size_t rows = std::max<size_t>(batch.size(), starts.size());
    if (!feed_ || rows > feed_->capacity()) Compile(scope, SharedBuffer::Capacity(rows));
    feed_.value().Load(scope, batch);
    if (twin_) twin_->StartBatch(scope);
    std::ranges::copy(starts, starts_.value().codes());
    return WrapArray(scope,
                     feed_->Call(scope, loop_.Get(scope.isolate()),
                                 {NewNumber(scope, static_cast<double>(starts.size() - 1))}));
  }

 private:
  // Statements that set `result` from the rows `first` to `end`.
  std::string Reduce(CodeUnit& unit, ElementFeed& feed) {
    Scope& scope = unit.scope();
    const std::string previous = spec_.call == Call::kUser ? "result" : "[]";
    twin_.reset();
    if (spec_.call == Call::kObject) {
      const std::string key = feed.Build(unit, spec_.input.children[0]);
      return fmt::format("result = {{}};\nfor (let i = first; i < end; i++) result[{}] = {};\n",
                         key, feed.Build(unit, spec_.input.children[1]));
    }
    if (spec_.use_twin) {
      const JsValue factory = scope.Call("derivedOf", {NewNumber(scope, spec_.callback)});
      if (factory->IsFunction()) {
        const JsValue twin = twin_.emplace(feed, spec_.input).Instantiate(scope, factory);
        return fmt::format("result = {}({}, first, end);\n", unit.Constant(twin), previous);
      }
    }
    std::string code = fmt::format(
        "const items = new {}(end - first);\n"
        "for (let i = first; i < end; i++) items[i - first] = {};\n",
        unit.Runtime("Array"), feed.Build(unit, spec_.input));
    if (spec_.call == Call::kArray) return code + "result = items;\n";
    const std::string callback = unit.Callback(spec_.callback);
    const std::string call =
        spec_.call == Call::kPartials
            ? fmt::format("items.length === 1 ? items[0] : {}(items, [])", callback)
            : fmt::format("{}({}, items)", callback, previous);
    if (environment_.keep_records) {
      const std::string retry = unit.NewName();
      unit.Declare(fmt::format("const {} = (items, result) => {};\n", retry, call));
      code += fmt::format("{0}.slot = {1}; {0}.input = items; {0}.retry = {2};\n",
                          unit.Runtime("current"), spec_.callback, retry);
    }
    return code + fmt::format("result = {};\n", call);
  }

  void Compile(Scope& scope, size_t capacity) {
    CodeUnit unit(scope);
    const std::string starts =
        unit.Constant(starts_.emplace(scope, SharedBuffer::kInt32, capacity).array(scope));
    std::string body = Reduce(unit, feed_.emplace(*environment_.snapshot, capacity));
    if (spec_.call == Call::kUser && spec_.reads_previous) {
      body = fmt::format(
          "for (const last = end; first < last; first = end) {{\n"
          "end = last - first > {0} ? first + {0} : last;\n{1}}}\n",
          kMaxItemsPerCall, body);
    }
    const std::string done =
        environment_.keep_records
            ? fmt::format("{0}.slot = -1; {0}.retry = null;\n", unit.Runtime("current"))
            : "";
    loop_.Reset(scope.isolate(),
                unit.Evaluate(fmt::format("function (count) {{\n"
                                          "const results = new {3}(count + 1);\n"
                                          "results[0] = undefined;\n"
                                          "for (let range = 0; range < count; range++) {{\n"
                                          "let first = {0}[range], end = {0}[range + 1], result;\n"
                                          "{1}results[range + 1] = result;\n"
                                          "}}\n"
                                          "{2}return results;\n"
                                          "}}",
                                          starts, body, done, unit.Runtime("Array"))));
  }

  const LoopEnvironment& environment_;
  RangeLoopSpec spec_;
  std::optional<ElementFeed> feed_;
  std::optional<TwinColumns> twin_;
  std::optional<SharedBuffer> starts_;
  v8::Global<v8::Value> loop_;
};

}  // namespace

std::shared_ptr<RangeLoop> MakeRangeLoop(const LoopEnvironment& environment, RangeLoopSpec spec) {
  return std::make_shared<GeneratedRangeLoop>(environment, std::move(spec));
}

}  // namespace quern
