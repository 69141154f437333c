#include "exec/columns/shape.h"

#include <algorithm>

#include "base/text.h"

namespace quern {

Shape Shape::Column(uint32_t column, int holds, const Dictionary* dictionary) {
  return {.kind = Kind::kColumn,
          .column = column,
          .holds = static_cast<uint8_t>(holds),
          .dictionary = dictionary};
}

Shape Shape::Object(std::vector<std::pair<std::string, Shape>> fields) {
  Shape shape{.kind = Kind::kObject};
  for (auto& [name, child] : fields) {
    shape.names.push_back(std::move(name));
    shape.children.push_back(std::move(child));
  }
  return shape;
}

Shape Shape::List(Kind kind, std::vector<Shape> children) {
  return {.kind = kind, .children = std::move(children)};
}

Shape Shape::Optional(uint32_t column, Shape present, Value absent) {
  return {.kind = Kind::kOptional,
          .constant = std::move(absent),
          .column = column,
          .holds = kBooleans,
          .children = {std::move(present)}};
}

bool Shape::Any(const std::function<bool(const Shape&)>& test) const {
  return test(*this) ||
         std::ranges::any_of(children, [&](const Shape& child) { return child.Any(test); });
}

bool Shape::NeedsScript() const {
  return Any(
      [](const Shape& part) { return part.is(Kind::kProperties) || (part.holds & kScript) != 0; });
}

std::vector<Shape> Shape::Columns() const {
  std::vector<Shape> columns;
  std::set<uint32_t> seen;
  Any([&](const Shape& part) {
    if ((part.is(Kind::kColumn) || part.is(Kind::kOptional)) && seen.insert(part.column).second) {
      columns.push_back(Column(part.column, part.holds, part.dictionary));
    }
    return false;
  });
  return columns;
}

Shape PropertyShape(const Snapshot& snapshot, const Shape& properties, uint32_t property) {
  const ColumnInfo& info = snapshot.properties(properties.table)[property];
  const bool varied = (info.numbers + info.dates + info.nested + info.loose_strings) * 8 >
                      snapshot.rows(properties.table) / 8;
  return Shape::Column(properties.column + property,
                       kStrings | (info.numbers > 0 ? kNumbers : 0) |
                           (info.dates + info.nested > 0 ? kObjects : 0) |
                           (info.booleans > 0 ? kBooleans : 0) |
                           (info.loose_strings > 0 ? kLooseStrings : 0) | (varied ? kVaried : 0),
                       snapshot.dictionary(properties.table, kFirstProperty + property));
}

PropertyOrder::PropertyOrder(const Snapshot& snapshot, Table table) {
  constexpr size_t kFewProperties = 48;
  // Beyond those, a property is common if at least one row in this many has it.
  constexpr uint64_t kCommonShare = 4;
  constexpr size_t kMostCommon = 256;
  const std::vector<ColumnInfo>& properties = snapshot.properties(table);
  const uint64_t rows = snapshot.rows(table);
  for (uint32_t property = 0; property < properties.size(); ++property) {
    const bool usual =
        properties[property].count() * kCommonShare >= rows && common.size() < kMostCommon;
    (usual || properties.size() <= kFewProperties ? common : rare).push_back(property);
  }
}

Shape Projector::Member(const Shape& shape, const std::string& name) const {
  if (shape.is(Shape::Kind::kProperties)) {
    const std::optional<uint32_t> property = snapshot_.FindProperty(shape.table, name);
    return property ? PropertyShape(snapshot_, shape, *property) : Shape();
  }
  if (shape.is(Shape::Kind::kArray) && name == "length") {
    return Shape::Constant(Value::Number(static_cast<double>(shape.children.size())));
  }
  const size_t index = shape.is(Shape::Kind::kArray)
                           ? ParseIndex(name).value_or(SIZE_MAX)
                           : std::ranges::find(shape.names, name) - shape.names.begin();
  return index < shape.children.size() ? shape.children[index] : Shape();
}

Shape Projector::Project(const Shape& shape, const Usage& usage) const {
  if (usage.whole) return shape;
  switch (shape.kind) {
    case Shape::Kind::kObject:
    case Shape::Kind::kProperties:
      return ProjectObject(shape, usage);
    case Shape::Kind::kArray:
    case Shape::Kind::kKey:
      return ProjectList(shape, usage);
    case Shape::Kind::kOptional:
      return Shape::Optional(shape.column, Project(shape.children[0], usage), shape.constant);
    default:
      return shape;
  }
}

Shape Projector::ProjectObject(const Shape& shape, const Usage& usage) const {
  const bool stored = shape.is(Shape::Kind::kProperties);
  if (usage.computed_members && (!stored || supply_all_)) return shape;
  std::vector<std::pair<std::string, Shape>> fields;
  for (const auto& [name, used] : usage.members) {
    Shape member = Member(shape, name);
    if (!member.missing()) fields.emplace_back(name, Project(member, used));
  }
  if (usage.computed_members) {
    for (const std::string& name : guesses_) {
      Shape member = Member(shape, name);
      // A record that lacks this property would have to inherit it, and not hold undefined.
      if (!member.missing() && IsInherited(name)) return shape;
      if (!member.missing() && !usage.members.contains(name)) fields.emplace_back(name, member);
    }
  }
  Shape projected = Shape::Object(std::move(fields));
  projected.table = shape.table;
  projected.guessed = usage.computed_members;
  return projected;
}

Shape Projector::ProjectList(const Shape& shape, const Usage& usage) const {
  const bool only_items = std::ranges::all_of(usage.members, [](const auto& member) {
    return member.first == "length" || ParseIndex(member.first).has_value();
  });
  if (usage.computed_members || !only_items) return shape;
  Shape projected = shape;
  for (size_t i = 0; i < shape.children.size() && i < usage.whole_from; ++i) {
    Shape& child = projected.children[i];
    // A spliced part moves all the parts after it.
    if (shape.is(Shape::Kind::kKey) && (child.holds & kObjects) != 0 && !child.missing()) break;
    const auto used = usage.members.find(std::to_string(i));
    child = used == usage.members.end() ? Shape() : Project(child, used->second);
  }
  return projected;
}

}  // namespace quern
