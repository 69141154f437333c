#include "script/loops/twin_columns.h"

#include "plan/plan_reader.h"
#include "script/convert.h"

namespace quern {

JsValue TwinColumns::Instantiate(Scope& scope, JsValue factory) {
  auto& compile_reader = scope.realm().shared().compile_reader;
  compile_reader = [this](Scope& inner, const Value& request) { return Compile(inner, request); };
  const JsValue twin = scope.Call(factory, {scope.Runtime("twinColumns")});
  compile_reader = nullptr;
  return twin;
}

void TwinColumns::StartBatch(Scope& scope) {
  for (const v8::Global<v8::Value>& cache : caches_) {
    scope.Call("extend",
               {cache.Get(scope.isolate()), NewNumber(scope, 0), v8::Array::New(scope.isolate())});
  }
}

TwinColumns::Place TwinColumns::Find(CodeUnit& unit, std::span<const std::string> path) {
  Place place{record_};
  const Projector projector(feed_.snapshot(), {}, /*supply_all=*/true);
  for (const std::string& name : path) {
    if (place.part.is(Shape::Kind::kOptional)) {
      // The task is then run again on the user's own text, which gives the real error.
      place.checks += fmt::format("if (!({})) throw new TypeError('missing side'); ",
                                  feed_.Column(unit.scope(), place.part).IsTrue(unit));
      place.part = Shape(place.part.children[0]);
    }
    if (place.part.is(Shape::Kind::kColumn)) {
      place.rest += "[" + Literal(name) + "]";
    } else {
      place.part = projector.Member(place.part, name);
    }
  }
  return place;
}

JsValue TwinColumns::Reader(Scope& scope, const std::vector<std::string>& path) {
  v8::Global<v8::Value>& reader = readers_[path];
  if (!reader.IsEmpty()) return reader.Get(scope.isolate());
  CodeUnit unit(scope);
  const auto [part, checks, rest] = Find(unit, path);
  const bool primitive = part.is(Shape::Kind::kConstant)
                             ? !part.constant.nested()
                             : part.is(Shape::Kind::kColumn) && (part.holds & kObjects) == 0;
  const auto records = readers_.find({});
  const bool shared = !primitive && !path.empty() && records != readers_.end();
  std::string value;
  if (shared) {
    // An object is one object, whether the twin reads its column or the record.
    value = unit.Constant(records->second.Get(scope.isolate())) + "(i)";
    for (const std::string& name : path) value += "[" + Literal(name) + "]";
  } else {
    value = feed_.Build(unit, part) + rest;
  }
  JsValue function = unit.Evaluate(fmt::format("(i) => {{ {}return {}; }}", checks, value));
  if (!primitive && !shared) {
    const JsValue cache = v8::Array::New(scope.isolate());
    caches_.emplace_back(scope.isolate(), cache);
    function = scope.Call("remember", {function, cache});
  }
  if (!primitive && part.is(Shape::Kind::kColumn)) {
    // Most rows of a column that can hold objects do not, and need no remembering.
    const std::string is_object = feed_.Column(scope, part).IsObject(unit);
    function =
        unit.Evaluate(fmt::format("(i) => {{ {}return {} ? {}(i) : {}; }}", checks, is_object,
                                  unit.Constant(function), feed_.Build(unit, part) + rest));
  }
  reader.Reset(scope.isolate(), function);
  return function;
}

std::string TwinColumns::Lookup(CodeUnit& unit, const std::vector<std::string>& path) {
  const auto [properties, checks, rest] = Find(unit, path);
  if (!properties.guessed) {
    return fmt::format("(i, name) => {}(i)[name]", unit.Constant(Reader(unit.scope(), path)));
  }
  std::string cases;
  for (const std::string& name : properties.names) {
    std::vector<std::string> member = path;
    member.push_back(name);
    cases += fmt::format("case {}: return {}(i);\n", Literal(name),
                         unit.Constant(Reader(unit.scope(), member)));
  }
  return fmt::format(
      "(i, name) => {{ {}if (typeof name !== 'string' && typeof name !== 'symbol') name = "
      "`${{name}}`;\n"
      "switch (name) {{\n{}}}\nreturn {}[name]; }}",
      checks, cases, feed_.Guard(unit, properties));
}

JsValue TwinColumns::Compile(Scope& scope, const Value& request) {
  const std::string kind = request.Member("kind").text();
  const std::vector<std::string> path = ReadStrings(request.Member("path"));
  if (kind == "read") return Reader(scope, path);
  CodeUnit unit(scope);
  if (kind == "lookup") return unit.Evaluate(Lookup(unit, path));
  const auto [part, checks, rest] = Find(unit, path);
  if (kind == "has") {
    const bool optional = part.is(Shape::Kind::kOptional);
    return unit.Evaluate("(i) => " + (optional ? feed_.Column(scope, part).IsTrue(unit) : "true"));
  }
  const std::string text = request.Member("text").text();
  const bool strict = request.Member("strict").boolean();
  const std::string test = part.is(Shape::Kind::kColumn) && rest.empty()
                               ? feed_.Column(scope, part).Equals(unit, text, strict)
                               : fmt::format("{}(i) {} {}", unit.Constant(Reader(scope, path)),
                                             strict ? "===" : "==", Literal(text));
  return unit.Evaluate(fmt::format("(i) => {{ {}return {}; }}", checks, test));
}

}  // namespace quern
