#include "exec/expressions/paths.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "base/text.h"

namespace quern {
namespace {

using Kind = Shape::Kind;

// Where a path leaves the shape and has to go on through values.
struct Stop {
  Shape part;
  Path rest;
};

Stop Walk(const Context& context, const Shape& shape, std::span<const std::string> path) {
  if (path.empty()) return {shape, {}};
  if (shape.is(Kind::kObject) || shape.is(Kind::kArray) || shape.is(Kind::kProperties)) {
    return Walk(context, context.projector().Member(shape, path[0]), path.subspan(1));
  }
  if (shape.is(Kind::kOptional) && shape.constant.nullish()) {
    Stop stop = Walk(context, shape.children[0], path);
    if (stop.part.is(Kind::kColumn)) {
      stop.part.holds |= kStrings;  // The column is undefined where its owner is absent.
    } else if (!stop.part.missing()) {
      stop.part = Shape::Optional(shape.column, std::move(stop.part), {});
    }
    return stop;
  }
  if (const auto index = ParseIndex(path[0]); index && shape.is(Kind::kKey)) {
    const auto upto = std::span(shape.children).first(std::min(*index + 1, shape.children.size()));
    if (std::ranges::none_of(upto, [](const Shape& part) {
          return part.is(Kind::kColumn) && (part.holds & kObjects) != 0;
        })) {
      return Walk(context, *index < upto.size() ? upto.back() : Shape(), path.subspan(1));
    }
  }
  if (shape.missing()) return {};
  return {shape, Path(path.begin(), path.end())};
}

Value Follow(Value value, std::span<const std::string> path) {
  for (const std::string& name : path) {
    value = value.Parsed();
    if (name == "length" && value.is(Value::Kind::kArray)) {
      value = Value::Number(static_cast<double>(value.items().size()));
    } else if (name == "length" && value.is(Value::Kind::kString)) {
      value = Value::Number(static_cast<double>(ToUtf16(value.text()).size()));
    } else {
      value = value.Member(name);
    }
  }
  return value;
}

std::vector<Stop> WalkAll(const Context& context, const Shape& shape, const Path& path) {
  std::vector<Stop> stops;
  for (const Path& reading : PathReadings(path)) {
    Stop stop = Walk(context, shape, reading);
    if (!stop.part.missing()) stops.push_back(std::move(stop));
  }
  return stops;
}

// The part of a key that a stop names, if nothing before it is spliced.
const Shape* KeyPart(const Stop& stop) {
  if (!stop.part.is(Kind::kKey) || stop.rest.size() != 1) return nullptr;
  const size_t index = ParseIndex(stop.rest[0]).value_or(SIZE_MAX);
  return index < stop.part.children.size() ? &stop.part.children[index] : nullptr;
}

Vector FollowAll(const std::vector<Stop>& stops, ColumnBatch& batch) {
  if (stops.size() == 1) {
    if (stops[0].rest.empty()) return Assemble(stops[0].part, batch);
    const Shape* part = KeyPart(stops[0]);
    if (part != nullptr && Unspliced(stops[0].part, batch)) return Assemble(*part, batch);
  }
  std::vector<Value> values(batch.size());
  for (const Stop& stop : stops) {
    const Vector start = Assemble(stop.part, batch);
    for (uint32_t row = 0; row < batch.size(); ++row) {
      if (values[row].is(Value::Kind::kUndefined)) values[row] = Follow(start.At(row), stop.rest);
    }
  }
  return Vector::Of(std::move(values));
}

Value AssembleRow(const Shape& shape, std::span<const Vector* const> parts, ColumnBatch& batch,
                  size_t row) {
  if (shape.is(Kind::kKey)) return SpliceKey(parts, row);
  if (shape.is(Kind::kOptional)) {
    return batch.Column(shape.column).code(row) == kTrueCode ? parts[0]->At(row) : shape.constant;
  }
  Value::Array items;
  for (const Vector* part : parts) items.push_back(part->At(row));
  if (shape.is(Kind::kArray)) return Value::MakeArray(std::move(items));
  Value::Object fields;
  for (size_t i = 0; i < items.size(); ++i) fields.emplace_back(shape.names[i], items[i]);
  return Value::MakeObject(std::move(fields));
}

}  // namespace

std::vector<Path> PathReadings(const Path& path) {
  const auto properties = std::ranges::find(path, "properties");
  if (path.end() - properties < 3) return {path};
  Path joined(path.begin(), properties + 1);
  joined.push_back(fmt::format("{}", fmt::join(properties + 1, path.end(), ".")));
  return {path, joined};
}

std::optional<Shape> FindPart(const Context& context, const Shape& shape, const Path& path) {
  const std::vector<Stop> stops = WalkAll(context, shape, path);
  if (stops.empty()) return Shape();
  if (stops.size() == 1 && stops[0].rest.empty()) return stops[0].part;
  return {};
}

std::optional<Expression> PathExpression(Context& context, const Shape& shape, const Path& path) {
  const std::vector<Stop> stops = WalkAll(context, shape, path);
  if (std::ranges::any_of(stops, [](const Stop& stop) { return stop.part.NeedsScript(); })) {
    return {};
  }
  return [stops](ColumnBatch& batch) { return FollowAll(stops, batch); };
}

const Dictionary* KeyPartDictionary(const Context& context, const Shape& shape, const Path& path) {
  const Stop stop = Walk(context, shape, path);
  const Shape* part = KeyPart(stop);
  return part != nullptr ? part->dictionary : nullptr;
}

bool Unspliced(const Shape& key, ColumnBatch& batch) {
  return std::ranges::none_of(key.children, [&](const Shape& part) {
    return part.is(Kind::kColumn) && HasNested(batch.Column(part.column));
  });
}

Vector Assemble(const Shape& shape, ColumnBatch& batch) {
  if (shape.is(Kind::kColumn)) return batch.Column(shape.column);
  if (shape.is(Kind::kConstant)) return Vector::Constant(shape.constant, batch.size());
  std::vector<Vector> children;
  children.reserve(shape.children.size());
  std::vector<const Vector*> parts;
  parts.reserve(shape.children.size());
  for (const Shape& child : shape.children) {
    parts.push_back(&children.emplace_back(Assemble(child, batch)));
  }
  std::vector<Value> values(batch.size());
  for (size_t row = 0; row < values.size(); ++row) {
    values[row] = AssembleRow(shape, parts, batch, row);
  }
  return Vector::Of(std::move(values));
}

Value SpliceKey(std::span<const Vector* const> parts, size_t row) {
  Value::Array items;
  for (const Vector* vector : parts) {
    Value part = vector->At(row);
    if (part.is(Value::Kind::kArray)) {
      items.insert(items.end(), part.items().begin(), part.items().end());
    } else {
      items.push_back(std::move(part));
    }
  }
  return Value::MakeArray(std::move(items));
}

}  // namespace quern
