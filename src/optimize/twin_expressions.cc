#include <fmt/format.h>

#include <algorithm>

#include "optimize/dominance.h"
#include "optimize/library.h"
#include "optimize/loops.h"
#include "optimize/twin_printer.h"

namespace quern::optimize {
namespace {

using Form = Shape::Form;

}  // namespace

std::string TwinPrinter::Print(const Node& node) {
  std::string text = PrintRaw(node);
  const Shape shape = shapes_.Of(node);
  if (!shape.HasHandles() || shapes_.KeepsHandles(node)) return text;
  const std::string make = shape.is(Form::kList) ? columns_.Records() : columns_.Record(shape.path);
  return fmt::format("{}{} {}({})", node.shorthand ? node.text : "", node.shorthand ? ":" : "",
                     make, text);
}

std::string TwinPrinter::PrintRaw(const Node& node) {
  const std::optional<std::string> text = edits_.IsReplaced(node) ? std::nullopt : Translate(node);
  return text ? " " + *text + " " : PrintParts(node);
}

std::optional<std::string> TwinPrinter::Translate(const Node& node) {
  switch (node.kind) {
    case Kind::kMember:
      return TranslateMember(node);
    case Kind::kBinary:
      return TranslateComparison(node);
    case Kind::kAssignment:
      return TranslateFlag(node);
    case Kind::kIdentifier:
      if (const Node* function = shapes_.CopyCalledBy(node)) return CopyOf(*function);
      return std::nullopt;
    case Kind::kString:
      return TranslateName(node);
    default:
      return TranslateStatement(node);
  }
}

std::optional<std::string> TwinPrinter::TranslateMember(const Node& member) {
  if (const auto held = held_.find(&member); held != held_.end()) return held->second;
  if (const std::optional<ColumnRead> read = shapes_.AsColumnRead(member)) return PrintRead(*read);
  // Its name becomes a function, which only map takes.
  if (member.role == Role::kCallee && IsMember(member, "pluck") &&
      shapes_.AsHandleCall(*member.parent)) {
    return "_.map";
  }
  const Node& object = member.Get(Role::kObject);
  if (IsRange(object)) {
    if (IsMember(member, "length")) return std::string(kCount);
    if (IsSure(member)) return fmt::format("({} + 1)", PrintRow(member));
    return fmt::format("{}({}, ({}))", columns_.HandleAt(), kRange, Print(member.Get(Role::kKey)));
  }
  const Shape shape = shapes_.Of(member);
  if (!shape.is(Form::kHandle) || shape.path.empty()) return std::nullopt;
  if (IsSure(member)) return fmt::format("({})", PrintRaw(object));
  return fmt::format("{}({})", columns_.Step(shape.path), PrintRaw(object));
}

std::optional<std::string> TwinPrinter::TranslateComparison(const Node& comparison) {
  if (!IsAmong(comparison.token, "== != === !==")) return std::nullopt;
  for (const size_t side : {0, 1}) {
    const std::optional<ColumnRead> read = shapes_.AsColumnRead(*comparison.children[side]);
    const Node& other = *comparison.children[1 - side];
    if (!read || read->optional || read->key != nullptr || other.is(Kind::kNumber)) continue;
    if (const std::optional<std::string> text = shapes_.ConstantText(other)) {
      return fmt::format("{}{}({})", comparison.token.front() == '!' ? "!" : "",
                         columns_.Equals(read->path, *text, comparison.token.size() == 3),
                         PrintRow(*read->handle));
    }
  }
  return TranslateStringTest(comparison);
}

// V8 compares two strings by their addresses, unless the place has ever seen anything else.
std::optional<std::string> TwinPrinter::TranslateStringTest(const Node& comparison) {
  const Node& left = comparison.Get(Role::kLeft);
  const Node& right = comparison.Get(Role::kRight);
  const Values lefts = shapes_.ValuesOf(left);
  const Values rights = shapes_.ValuesOf(right);
  // Reading past the end of a table is rare, but a field that starts as null is not.
  const auto is_mixed = [](const Node& operand, const Values& values) {
    return !values.IsOnly(kString) &&
           !(operand.is(Kind::kMember) && !operand.Get(Role::kKey).is(Kind::kName));
  };
  if (!lefts.MayBe(kString) || !rights.MayBe(kString) || shapes_.Of(left).HasHandles() ||
      shapes_.Of(right).HasHandles() || !(is_mixed(left, lefts) || is_mixed(right, rights))) {
    return std::nullopt;
  }
  const std::string test = columns_.StringTest(comparison.token.size() == 3);
  const std::string first = Print(left);
  return fmt::format("{}{}(({}), ({}))", comparison.token.front() == '!' ? "!" : "", test, first,
                     Print(right));
}

// As in `seen[week] = true`. To store by number in a plain object costs far more than to look.
std::optional<std::string> TwinPrinter::TranslateFlag(const Node& assignment) {
  const Node& target = assignment.Get(Role::kLeft);
  const Node& value = assignment.Get(Role::kRight);
  const auto& spelled = shapes_.script().spelled();
  if (assignment.token != "=" || !IsAmong(value.text, "true 1") || !target.is(Kind::kMember) ||
      !assignment.parent->is(Kind::kExpressionStatement) ||
      target.Get(Role::kKey).is(Kind::kName) || spelled.contains("freeze") ||
      spelled.contains("prototype")) {
    return std::nullopt;
  }
  const Values owners = shapes_.ValuesOf(target.Operand());
  const bool plain = std::ranges::all_of(owners.objects, [](const Object* owner) {
    return owner->is(Object::Class::kPlain) && !owner->escaped;
  });
  if (!plain || owners.MayBe(~kNullish) ||
      !shapes_.ValuesOf(target.Get(Role::kKey)).IsOnly(kNumber)) {
    return std::nullopt;
  }
  const std::string owner = Print(target.Operand());
  return fmt::format("{}(({}), ({}))", columns_.SetFlag(value.text), owner,
                     Print(target.Get(Role::kKey)));
}

bool TwinPrinter::IsSure(const Node& handle) const {
  if (!shapes_.Of(handle).is(Form::kHandle)) return false;
  if (handle.is(Kind::kMember)) {
    if (IsRange(handle.Operand())) {
      return LoopThatIndexes(handle) != nullptr &&
             shapes_.IsLocal(*handle.Get(Role::kKey).variable);
    }
    return IsMember(handle, "properties") && IsSure(handle.Operand());
  }
  if (!handle.is(Kind::kIdentifier) || handle.variable->writes.size() != 1) return false;
  const Node& write = *handle.variable->writes.front();
  const Node& user = *write.parent;
  if (user.role == Role::kParameters) {
    return loop_labels_.contains(user.parent) && user.children[0] == &write;
  }
  if (user.is(Kind::kForOf)) return IsRange(user.Get(Role::kRight)) && IsAssignedAt(handle);
  return (user.is(Kind::kDeclarator) || user.token == "=") && user.children.size() == 2 &&
         IsAssignedAt(handle) && IsSure(*user.children[1]);
}

// As in _.pluck(events, "time").
std::optional<std::string> TwinPrinter::TranslateName(const Node& name) {
  if (name.parent->role != Role::kArguments) return std::nullopt;
  const std::optional<ListCall> call = shapes_.AsHandleCall(*name.parent->parent);
  if (!call || call->visitor != &name) return std::nullopt;
  return columns_.ReadIfPresent({StaticName(name).value_or("")});
}

std::string TwinPrinter::PrintRead(const ColumnRead& read) {
  if (read.optional) {
    return fmt::format("{}({})", columns_.ReadIfPresent(read.path), PrintRaw(*read.handle));
  }
  const std::string row = PrintRow(*read.handle);
  if (read.key == nullptr) return fmt::format("{}({})", columns_.Read(read.path), row);
  std::vector<Path> columns;
  if (!shapes_.UsageAt(read.path)->computed_members) {
    for (const std::string& name : Key::Of(shapes_.ValuesOf(*read.key)).names) {
      if (const auto column = shapes_.ColumnAt(read.path, name)) columns.push_back(*column);
    }
    if (columns.empty())
      return fmt::format("{}({})[{}]", columns_.Read(read.path), row, Print(*read.key));
  }
  return fmt::format("{}({}, ({}))", columns_.Lookup(read.path, columns), row, Print(*read.key));
}

std::string TwinPrinter::PrintRow(const Node& handle) {
  if (handle.is(Kind::kMember)) {
    const Node& object = handle.Get(Role::kObject);
    if (IsRange(object)) {
      if (IsSure(handle)) return fmt::format("$quern_first + {}", Print(handle.Get(Role::kKey)));
      return fmt::format("{}({}, ({}))", columns_.RowAt(), kRange, Print(handle.Get(Role::kKey)));
    }
    // Reading a column fails, as it should, if its side of a join is missing.
    if (shapes_.Of(object).is(Form::kHandle)) return PrintRow(object);
  }
  return IsSure(handle) ? fmt::format("({}) - 1", PrintRaw(handle))
                        : columns_.RowOf(PrintRaw(handle));
}

std::string TwinPrinter::PrintMember(const Node& object, const Node& key) {
  const std::optional<ColumnRead> read = shapes_.ColumnUnder(object, key);
  return read ? PrintRead(*read) : fmt::format("({})[{}]", Print(object), Print(key));
}

std::string TwinPrinter::PrintMember(const Node& object, const std::string& name) {
  Shape shape = shapes_.Of(object);
  shape.path.push_back(name);
  if (shape.is(Form::kHandle) && shapes_.UsageAt(shape.path) != nullptr) {
    return PrintRead({.handle = &object, .path = shape.path});
  }
  return fmt::format("({})[{}]", Print(object), Quote(name));
}

std::string TwinPrinter::Deliver(const Node& target, const std::string& handle, const Path& path) {
  if (target.is(Kind::kIdentifier) && shapes_.Of(target).is(Form::kHandle)) return handle;
  if (!shapes_.Splits(target, path)) return fmt::format("{}({})", columns_.Record(path), handle);
  // V8 does not make an object that is only taken apart.
  std::string members;
  for (const Node* property : target.children) {
    const std::string name = StaticName(KeyOf(*property)).value_or("");
    std::string value;
    if (const std::optional<Path> step = shapes_.StepAt(path, name)) {
      value =
          Deliver(ValueOf(*property), fmt::format("{}({})", columns_.Step(*step), handle), *step);
    } else if (const std::optional<Path> column = shapes_.ColumnAt(path, name)) {
      value = fmt::format("{}({})", columns_.Read(*column), columns_.RowOf(handle));
    }
    members += fmt::format("{}: {}, ", Quote(name), value);
  }
  return "{" + members + "}";
}

std::string TwinPrinter::CopyOf(const Node& function) {
  const auto found = std::ranges::find(copies_, &function, &decltype(copies_)::value_type::first);
  if (found != copies_.end()) return found->second;
  return copies_.emplace_back(&function, edits_.NewName()).second;
}

}  // namespace quern::optimize
