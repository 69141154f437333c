#include "script/loops/sparse_feed.h"

#include <v8-external.h>

#include <algorithm>

#include "script/convert.h"

namespace quern {
namespace {

// A cell's code and its property share an item.
constexpr int kCodeBits = 3;

}  // namespace

SparseFeed::SparseFeed(Scope& scope, const Snapshot& snapshot, const Shape& shape,
                       Indexes properties, size_t capacity)
    : text_(scope.isolate(), scope.Take(v8::Function::New(
                                 scope.context(), Text, v8::External::New(scope.isolate(), this)))),
      begins_(scope, SharedBuffer::kInt32, capacity),
      ends_(scope, SharedBuffer::kInt32, capacity),
      current_(scope.isolate(), v8::Array::New(scope.isolate(), 2)) {
  v8::LocalVector<v8::Value> names(scope.isolate());
  for (const uint32_t property : properties) {
    columns_.push_back(shape.column + property);
    names.resize(property + 1);
    names[property] = ToJs(scope.isolate(), snapshot.properties(shape.table)[property].name,
                           /*internalize=*/true);
  }
  for (JsValue& name : names) {
    if (name.IsEmpty()) name = v8::Undefined(scope.isolate());
  }
  names_.Reset(scope.isolate(), NewArray(scope, names));
}

std::string SparseFeed::Assign(CodeUnit& unit) const {
  using fmt::arg;
  const Scope& scope = unit.scope();
  // V8 would make a hidden class for each combination of properties, which costs microseconds.
  // Deleting a property turns the object into a hash table first.
  const std::string symbol = unit.Constant(v8::Symbol::New(scope.isolate()));
  const std::string unclass =
      columns_.size() > 1 ? fmt::format("this[{0}] = 0; delete this[{0}];", symbol) : "";
  return fmt::format(
      "if ({begins}[i] < {ends}[i]) {{ {unclass}\n"
      "for (let j = {begins}[i], end = {ends}[i]; j < end; j++) {{\n"
      "  const name = {names}[{current}[0][j] >> {bits}], code = {current}[0][j] & {mask};\n"
      "  v = code === {number} ? {current}[1][j] : code === {string} ? {text}(j)\n"
      "    : code === {json} ? {parse}({text}(j)) : code === {date} ? new {Date}({current}[1][j])\n"
      "    : code === {null} ? null : code === {true};\n"
      "  if (name === '__proto__') {define}(this, name, v); else this[name] = v;\n"
      "}} }}\n",
      arg("begins", unit.Constant(begins_.array(scope))),
      arg("ends", unit.Constant(ends_.array(scope))), arg("unclass", unclass),
      arg("names", unit.Constant(names_.Get(scope.isolate()))),
      arg("current", unit.Constant(current_.Get(scope.isolate()))),
      arg("text", unit.Constant(text_.Get(scope.isolate()))), arg("bits", kCodeBits),
      arg("mask", (1 << kCodeBits) - 1), arg("number", +kNumberCode), arg("date", +kDateCode),
      arg("null", +kNullCode), arg("true", +kTrueCode), arg("string", RecordCell::kString),
      arg("json", RecordCell::kJson), arg("parse", unit.Runtime("parse")),
      arg("Date", unit.Runtime("Date")), arg("define", unit.Runtime("define")));
}

void SparseFeed::Load(Scope& scope, const ColumnBatch& batch) {
  records_ = batch.ReadRecords(columns_);
  const std::span<const RecordCell> cells = records_.cells;
  if (cells.size() >= room_) {
    room_ = SharedBuffer::Capacity(cells.size());
    const v8::Local<v8::Array> current = current_.Get(scope.isolate());
    scope.Take(current->Set(scope.context(), 0,
                            codes_.emplace(scope, SharedBuffer::kInt32, room_).array(scope)));
    scope.Take(current->Set(scope.context(), 1,
                            numbers_.emplace(scope, SharedBuffer::kFloat64, room_).array(scope)));
  }
  std::ranges::copy(records_.begins, begins_.codes());
  std::ranges::copy(records_.ends, ends_.codes());
  std::ranges::transform(cells, codes_.value().codes(), [](const RecordCell& cell) {
    return cell.property << kCodeBits | cell.code;
  });
  std::ranges::transform(cells, numbers_.value().numbers(), &RecordCell::number);
}

void SparseFeed::Text(const v8::FunctionCallbackInfo<v8::Value>& arguments) {
  auto& feed = *static_cast<SparseFeed*>(arguments.Data().As<v8::External>()->Value());
  try {
    const RecordCell& cell = feed.records_.cells.at(arguments[0].As<v8::Uint32>()->Value());
    arguments.GetReturnValue().Set(ToJs(arguments.GetIsolate(), feed.records_.text(cell)));
  } catch (const std::exception&) {
    feed.failure_ = std::current_exception();
  }
}

void SparseFeed::Check() {
  if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
}

}  // namespace quern
