#include <algorithm>
#include <list>
#include <optional>

#include "base/text.h"
#include "exec/expressions/paths.h"
#include "script/convert.h"
#include "script/loops/element_feed.h"
#include "script/loops/loops.h"
#include "script/script_array.h"

namespace quern {
namespace {

// Carries the values of one accessor out of the loop.
class OutputColumn {
 public:
  OutputColumn(Scope& scope, Role role, size_t capacity)
      : role_(role),
        codes_(scope, SharedBuffer::kInt32, capacity),
        numbers_(scope, SharedBuffer::kFloat64, capacity),
        encoder_(
            scope.isolate(),
            scope.Call("newEncoder", {numbers_.array(scope),
                                      v8::Boolean::New(scope.isolate(), role == Role::kKey)})) {}

  // A statement that stores `v` as row `m`.
  std::string Store(CodeUnit& unit) const {
    const Scope& scope = unit.scope();
    const std::string code = unit.Constant(codes_.array(scope)) + "[m]";
    if (role_ == Role::kTruth)
      return fmt::format("{} = v ? {} : {};\n", code, +kTrueCode, +kFalseCode);
    std::string other = unit.Constant(encoder_.Get(scope.isolate())) + ".encode(v, m)";
    if (role_ == Role::kNumber) other = fmt::format("typeof v === 'string' ? {} : 0", other);
    return fmt::format("if (typeof v === 'number') {{ {0} = {1}; {2}[m] = v; }} else {0} = {3};\n",
                       code, +kNumberCode, unit.Constant(numbers_.array(scope)), other);
  }

  Vector Take(Scope& scope, uint32_t rows) {
    Vector vector{{codes_.codes(), codes_.codes() + rows}};
    if (role_ == Role::kTruth) return vector;
    uint32_t numbers = 0;
    uint32_t dates = 0;
    for (const uint32_t code : vector.codes) {
      numbers += code == kNumberCode ? 1 : 0;
      dates += code == kDateCode ? 1 : 0;
    }
    if (numbers + dates > 0) vector.numbers.assign(numbers_.numbers(), numbers_.numbers() + rows);
    if (numbers == rows) vector.codes.clear();
    rows_ += rows;
    vector.extras = TakeExtras(scope);
    return vector;
  }

 private:
  static constexpr size_t kTrialExtras = 1 << 13;
  static constexpr size_t kMaxExtras = 1 << 18;

  std::shared_ptr<const Extras> TakeExtras(Scope& scope) {
    const JsValue encoder = encoder_.Get(scope.isolate());
    const JsValue fresh = scope.Call(scope.Get(encoder, "take"), {}, encoder);
    for (uint32_t i = 0; i < fresh.As<v8::Array>()->Length(); ++i) {
      extras_->values.push_back(ToValue(scope, scope.At(fresh, i)));
    }
    const size_t count = extras_->values.size();
    unique_ = unique_ || (count > kTrialExtras && count > rows_ / 10 * 9);
    if (count <= std::min(kMaxExtras, scope.realm().shared().table_limit) && !unique_) {
      return count == 0 ? nullptr : extras_;
    }
    scope.Call(scope.Get(encoder, "reset"), {v8::Boolean::New(scope.isolate(), unique_)}, encoder);
    rows_ = 0;
    return std::exchange(extras_, std::make_shared<Extras>());
  }

  Role role_;
  SharedBuffer codes_;
  SharedBuffer numbers_;
  v8::Global<v8::Value> encoder_;
  std::shared_ptr<Extras> extras_ = std::make_shared<Extras>();
  size_t rows_ = 0;      // Those that have used these extras.
  bool unique_ = false;  // Whether values repeat too seldom to be worth looking for.
};

// Statements that set `v` to a path's value in `x`. Methods and characters are not fields.
std::string FollowPath(const Path& path) {
  std::string code;
  for (const Path& reading : PathReadings(path)) {
    code += code.empty() ? "{ v = x; " : "if (v === undefined) { v = x; ";
    for (const std::string& name : reading) {
      code += fmt::format("v = {}v?.[{}]; if (typeof v === 'function') v = undefined; ",
                          ParseIndex(name) ? "typeof v === 'string' ? undefined : " : "",
                          Literal(name));
    }
    code += "}\n";
  }
  return code;
}

class GeneratedElementLoop : public ElementLoop {
 public:
  GeneratedElementLoop(const LoopEnvironment& environment, ElementLoopSpec spec)
      : environment_(environment), spec_(std::move(spec)) {}

  ElementLoopResult Run(ColumnBatch& batch) override {
    Scope scope(environment_.realm);
    if (!feed_ || batch.size() > feed_->capacity()) {
      Compile(scope, SharedBuffer::Capacity(batch.size()));
    }
    feed_.value().Load(scope, batch);
    const JsValue elements = ArrayOf(scope, {});
    const uint32_t count =
        feed_->Call(scope, loop_.Get(scope.isolate()), {NewNumber(scope, batch.size()), elements})
            .As<v8::Uint32>()
            ->Value();
    ElementLoopResult result;
    if (kept_) result.rows.assign(kept_->codes(), kept_->codes() + count);
    for (OutputColumn& output : outputs_) result.outputs.push_back(output.Take(scope, count));
    if (spec_.keep_elements) result.elements = WrapArray(scope, elements);
    return result;
  }

 private:
  // Statements that set `v` to the accessor's value for `x`.
  std::string Access(CodeUnit& unit, const Accessor& accessor, bool guard) const {
    const bool path = accessor.kind == Accessor::Kind::kPath;
    std::string code;
    if (environment_.keep_records) {
      code = fmt::format("{0}.slot = {1}; {0}.input = x;\n", unit.Runtime("current"),
                         path ? -2 : static_cast<int>(accessor.callback));
    }
    if (path) return code + FollowPath(accessor.path);
    if (!guard) return code + fmt::format("v = {}(x);\n", unit.Callback(accessor.callback));
    Scope& scope = unit.scope();
    const JsValue derived = scope.Call("derivedOf", {NewNumber(scope, accessor.callback)});
    return derived->IsFunction() ? fmt::format("v = {}(x);\n", unit.Constant(derived))
                                 : "v = true;\n";
  }

  void Compile(Scope& scope, size_t capacity) {
    CodeUnit unit(scope);
    std::string body =
        fmt::format("let x = {}, v;\n",
                    feed_.emplace(*environment_.snapshot, capacity).Build(unit, spec_.input));
    for (const Step& step : spec_.steps) {
      body += Access(unit, step.accessor, /*guard=*/false);
      body += step.kind == Step::Kind::kMap ? "x = v;\n" : "if (!v) continue;\n";
    }
    outputs_.clear();
    for (const ElementLoopSpec::Output& output : spec_.outputs) {
      body += Access(unit, output.accessor, output.guard);
      body += outputs_.emplace_back(scope, output.role, capacity).Store(unit);
    }
    if (std::ranges::count(spec_.steps, Step::Kind::kFilter, &Step::kind) > 0) {
      kept_.emplace(scope, SharedBuffer::kInt32, capacity);
      body += unit.Constant(kept_->array(scope)) + "[m] = i;\n";
    }
    if (spec_.keep_elements) body += "elements[m + 1] = x;\n";
    const std::string done =
        environment_.keep_records ? unit.Runtime("current") + ".slot = -1;\n" : "";
    loop_.Reset(scope.isolate(), unit.Evaluate(fmt::format("function (n, elements) {{\n"
                                                           "let m = 0;\n"
                                                           "for (let i = 0; i < n; i++) {{\n"
                                                           "{}m++;\n"
                                                           "}}\n"
                                                           "{}return m;\n"
                                                           "}}",
                                                           body, done)));
  }

  const LoopEnvironment& environment_;
  ElementLoopSpec spec_;
  std::optional<ElementFeed> feed_;
  std::list<OutputColumn> outputs_;
  std::optional<SharedBuffer> kept_;
  v8::Global<v8::Value> loop_;
};

}  // namespace

std::shared_ptr<ElementLoop> MakeElementLoop(const LoopEnvironment& environment,
                                             ElementLoopSpec spec) {
  return std::make_shared<GeneratedElementLoop>(environment, std::move(spec));
}

}  // namespace quern
