#include "script/loops/element_feed.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "script/convert.h"

namespace quern {
namespace {

std::string Assignment(CodeUnit& unit, const std::string& name, const std::string& value) {
  if (name != "__proto__") return fmt::format("this[{}] = {};\n", Literal(name), value);
  return fmt::format("{}(this, {}, {});\n", unit.Runtime("define"), Literal(name), value);
}

// V8 sizes an object for the assignments in its constructor, which it cannot do for `{}`.
std::string Construct(CodeUnit& unit, const std::string& body, const std::string& prototype) {
  const std::string name = unit.NewName();
  unit.Declare(fmt::format("const {0} = function (i) {{\nlet v;\n{1}}};\n{0}.prototype = {2};\n",
                           name, body, prototype));
  return fmt::format("new {}(i)", name);
}

}  // namespace

ColumnFeed& ElementFeed::Column(Scope& scope, const Shape& column) {
  return columns_.try_emplace(column.column, scope, column, capacity_).first->second;
}

std::string ElementFeed::Build(CodeUnit& unit, const Shape& shape) {
  switch (shape.kind) {
    case Shape::Kind::kConstant:
      return Literal(shape.constant);
    case Shape::Kind::kColumn:
      return Column(unit.scope(), shape).Read(unit);
    case Shape::Kind::kOptional: {
      const std::string present = Column(unit.scope(), shape).IsTrue(unit);
      return fmt::format("({} ? {} : {})", present, Build(unit, shape.children[0]),
                         Literal(shape.constant));
    }
    case Shape::Kind::kObject:
      return BuildObject(unit, shape);
    case Shape::Kind::kProperties:
      return BuildProperties(unit, shape);
    default:
      return BuildKey(unit, shape);
  }
}

std::string ElementFeed::BuildObject(CodeUnit& unit, const Shape& shape) {
  std::string text;
  for (size_t i = 0; i < shape.names.size(); ++i) {
    const std::string& name = shape.names[i];
    const std::string value = Build(unit, shape.children[i]);
    if (shape.guessed) {
      text += Assignment(unit, name, value);
    } else {
      text += fmt::format(fmt::runtime(name == "__proto__" ? "[{}]: {}, " : "{}: {}, "),
                          Literal(name), value);
    }
  }
  if (!shape.guessed) return "{" + text + "}";
  // A clone would lose the guard, so this field makes cloning fail, and the query run unoptimised.
  text += Assignment(unit, " guessed", unit.Runtime("guard"));
  return Construct(unit, text, Guard(unit, shape));
}

std::string ElementFeed::Guard(CodeUnit& unit, const Shape& guessed) const {
  Scope& scope = unit.scope();
  const std::set<std::string_view> supplied(guessed.names.begin(), guessed.names.end());
  v8::LocalVector<v8::Value> others(scope.isolate());
  for (const ColumnInfo& info : snapshot_.properties(guessed.table)) {
    if (!supplied.contains(info.name)) others.push_back(ToJs(scope.isolate(), info.name));
  }
  return unit.Constant(scope.Call("guard", {NewArray(scope, others)}));
}

std::string ElementFeed::BuildKey(CodeUnit& unit, const Shape& shape) {
  std::vector<std::string> items;
  std::vector<std::string> nested;
  for (const Shape& child : shape.children) {
    items.push_back(Build(unit, child));
    if (shape.is(Shape::Kind::kKey) && child.is(Shape::Kind::kColumn) &&
        (child.holds & kObjects) != 0) {
      nested.push_back(Column(unit.scope(), child).IsNested(unit));
    }
  }
  const std::string list = fmt::format("{}", fmt::join(items, ", "));
  if (nested.empty()) return "[" + list + "]";
  return fmt::format("({} ? {}({}) : [{}])", fmt::join(nested, " || "), unit.Runtime("splice"),
                     list, list);
}

std::string ElementFeed::BuildProperties(CodeUnit& unit, const Shape& shape) {
  const auto listed = [&](Indexes properties) {
    return sparse_.emplace_back(unit.scope(), snapshot_, shape, properties, capacity_).Assign(unit);
  };
  const PropertyOrder order(snapshot_, shape.table);
  std::string body;
  for (const uint32_t property : order.common) {
    const ColumnInfo& info = snapshot_.properties(shape.table)[property];
    if (info.loose_strings + info.nested > 0) {
      body += listed({&property, 1});
    } else {
      body += fmt::format("if ((v = {}) !== undefined) ",
                          Build(unit, PropertyShape(snapshot_, shape, property)));
      body += Assignment(unit, info.name, "v");
    }
  }
  if (!order.rare.empty()) body += listed(order.rare);
  return Construct(unit, body, unit.Runtime("plain"));
}

void ElementFeed::Load(Scope& scope, ColumnBatch& batch) {
  if (batch.size() == 0) return;
  for (auto& [column, feed] : columns_) feed.Load(scope, batch.Column(column));
  for (SparseFeed& feed : sparse_) feed.Load(scope, batch);
}

JsValue ElementFeed::Call(Scope& scope, JsValue loop, std::initializer_list<JsValue> arguments) {
  const auto check = [this] { std::ranges::for_each(sparse_, &SparseFeed::Check); };
  JsValue result;
  try {
    result = scope.Call(loop, arguments);
  } catch (const Error&) {
    check();
    throw;
  }
  check();
  return result;
}

}  // namespace quern
