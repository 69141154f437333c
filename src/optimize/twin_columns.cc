#include "optimize/twin_columns.h"

#include <fmt/format.h>

namespace quern::optimize {
namespace {

std::string Literal(const Path& path) {
  std::string items;
  for (const std::string& name : path) items += (items.empty() ? "" : ", ") + Quote(name);
  return "[" + items + "]";
}

}  // namespace

std::string TwinColumns::Declare(const std::string& value) {
  const auto [place, added] = names_.try_emplace(value);
  if (added) {
    place->second = edits_.NewName();
    // The reader of whole records comes first, so that the others share their objects with it.
    declarations_.insert(value.ends_with(".read([])") ? 0 : declarations_.size(),
                         fmt::format("const {} = {};\n", place->second, value));
  }
  return place->second;
}

std::string TwinColumns::Fail() { return Declare("() => (void 0).record"); }

std::string TwinColumns::RowOf(const std::string& handle) {
  return fmt::format("(({}) || {}()) - 1", handle, Fail());
}

std::string TwinColumns::Read(const Path& path) {
  return Declare(fmt::format("{}.read({})", kParameter, Literal(path)));
}

std::string TwinColumns::Equals(const Path& path, const std::string& text, bool strict) {
  return Declare(
      fmt::format("{}.equals({}, {}, {})", kParameter, Literal(path), Quote(text), strict));
}

std::string TwinColumns::Lookup(const Path& properties, const std::vector<Path>& columns) {
  if (columns.empty())
    return Declare(fmt::format("{}.lookup({})", kParameter, Literal(properties)));
  std::string choices;
  for (const Path& column : columns) {
    choices += fmt::format("name === {} ? {}(row) : ", Quote(column.back()), Read(column));
  }
  return Declare(fmt::format("(row, name) => {}{}(row)[name]", choices, Read(properties)));
}

std::string TwinColumns::ReadIfPresent(const Path& path) {
  return Declare(fmt::format("(handle) => handle ? {}(handle - 1) : void 0", Read(path)));
}

std::string TwinColumns::Step(const Path& path) {
  if (path.back() == "properties")
    return Declare(fmt::format("(handle) => handle || {}()", Fail()));
  const std::string has = Declare(fmt::format("{}.has({})", kParameter, Quote(path.back())));
  return Declare(fmt::format("(handle) => {}({}) ? handle : void 0", has, RowOf("handle")));
}

std::string TwinColumns::Record(const Path& path) {
  Read({});
  return Declare(fmt::format("(handle) => handle && {}(handle - 1)", Read(path)));
}

std::string TwinColumns::Records() {
  return Declare(fmt::format("(handles) => handles.map({})", Record({})));
}

std::string TwinColumns::Handles() {
  return Declare(
      "(first, end) => { const handles = new [].constructor(end - first);"
      " for (let row = first; row < end; row++) handles[row - first] = row + 1; return handles; }");
}

std::string TwinColumns::HandleAt() {
  return Declare(
      "(first, end, at) => at >>> 0 === at && at < end - first ? first + at + 1 : void 0");
}

std::string TwinColumns::RowAt() {
  return Declare(fmt::format(
      "(first, end, at) => at >>> 0 === at && at < end - first ? first + at : {}()", Fail()));
}

// The name makes each of these a new function, whose types V8 learns apart from the others'.
std::string TwinColumns::StringTest(bool strict) {
  return Declare(
      fmt::format("function {}(a, b) {{ return typeof a === 'string' ? typeof b === 'string' ? a "
                  "=== b : {} : {}; }}",
                  edits_.NewName(), strict ? "false" : "b != null && a == b",
                  strict ? "typeof b !== 'string' && a === b" : "a == null ? b == null : a == b"));
}

std::string TwinColumns::SetFlag(std::string_view literal) {
  return Declare(
      fmt::format("function {0}(owner, key) {{ if (owner[key] !== {1}) owner[key] = {1}; }}",
                  edits_.NewName(), literal));
}

}  // namespace quern::optimize
