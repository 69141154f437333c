#include "exec/stages/json_lines.h"

#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <array>

#include "base/json.h"
#include "base/text.h"
#include "exec/columns/script_order.h"
#include "exec/expressions/paths.h"
#include "store/indexes.h"

namespace quern {
namespace {

// What is printed again and again, kept from batch to batch.
class Phrases {
 public:
  explicit Phrases(const Snapshot& snapshot) : snapshot_(snapshot) {}

  const Snapshot& snapshot() const { return snapshot_; }

  // With its quotes and colon.
  const std::string& Name(Table table, uint32_t property) {
    std::vector<std::string>& names = names_.at(static_cast<size_t>(table));
    if (names.empty()) {
      for (const ColumnInfo& info : snapshot_.properties(table)) names.push_back(Key(info.name));
    }
    return names[property];
  }

  const std::string& Nested(std::string_view stored) {
    if (const auto found = nested_.find(stored); found != nested_.end()) return found->second;
    if ((bytes_ += stored.size() + sizeof(std::string)) > kMostBytes) {
      nested_.clear();
      bytes_ = 0;
    }
    return nested_.emplace(stored, ToJson(InScriptOrder(ParseJson(stored)))).first->second;
  }

  static std::string Key(const std::string& name) { return ToJson(Value::String(name)) + ':'; }

 private:
  static constexpr size_t kMostBytes = 4 << 20;

  const Snapshot& snapshot_;
  std::array<std::vector<std::string>, 2> names_;
  absl::flat_hash_map<std::string, std::string> nested_;
  size_t bytes_ = 0;
};

// A shape with its columns looked up for one batch.
class BoundShape {
 public:
  BoundShape(Shape shape, ColumnBatch& batch, Phrases& phrases)
      : shape_(std::move(shape)), phrases_(&phrases) {
    if (shape_.is(Shape::Kind::kColumn) || shape_.is(Shape::Kind::kOptional)) {
      vector_ = &batch.Column(shape_.column);
    }
    for (const Shape& child : shape_.children) children_.emplace_back(child, batch, phrases);
    for (const std::string& name : shape_.names) names_.push_back(Phrases::Key(name));
    if (shape_.is(Shape::Kind::kProperties)) BindProperties(batch);
    if (shape_.is(Shape::Kind::kKey) && !Unspliced(shape_, batch)) {
      spliced_ = std::make_shared<Vector>(Assemble(shape_, batch));
      vector_ = spliced_.get();
    }
  }

  void Append(size_t row, std::string& out) const {
    if (shape_.is(Shape::Kind::kOptional) && vector_->code(row) == kTrueCode) {
      children_[0].Append(row, out);
    } else if (shape_.is(Shape::Kind::kOptional) || shape_.is(Shape::Kind::kConstant)) {
      AppendJson(shape_.constant, out);
    } else if (vector_ != nullptr) {
      AppendValue(row, out);
    } else {
      AppendChildren(row, out);
    }
  }

 private:
  void BindProperties(ColumnBatch& batch) {
    PropertyOrder order(phrases_->snapshot(), shape_.table);
    for (const uint32_t property : order.common) {
      children_.emplace_back(PropertyShape(phrases_->snapshot(), shape_, property), batch,
                             *phrases_);
      names_.push_back(phrases_->Name(shape_.table, property));
    }
    for (uint32_t& property : order.rare) property += shape_.column;
    if (!order.rare.empty()) rare_ = batch.ReadRecords(order.rare);
  }

  bool Undefined(size_t row) const {
    if (shape_.is(Shape::Kind::kColumn)) return vector_->code(row) == kUndefinedCode;
    if (shape_.is(Shape::Kind::kOptional)) {
      return vector_->code(row) == kTrueCode ? children_[0].Undefined(row)
                                             : shape_.constant.is(Value::Kind::kUndefined);
    }
    return shape_.missing();
  }

  void AppendValue(size_t row, std::string& out) const {
    const uint32_t code = vector_->code(row);
    if (code == kNumberCode) {
      AppendJsonNumber(vector_->numbers[row], out);
    } else if (code >= vector_->first_extra()) {
      const Value& value = vector_->extras->values[code - vector_->first_extra()];
      if ((shape_.holds & kPrinted) != 0) {
        out += value.text();
      } else if (value.is(Value::Kind::kJson)) {
        out += phrases_->Nested(value.text());
      } else {
        AppendJson(value, out);
      }
    } else if (code >= kFirstEntry) {
      AppendJsonString(vector_->dictionary->Text(code - kFirstEntry), out);
    } else {
      AppendJson(vector_->At(row), out);
    }
  }

  void AppendCell(const RecordCell& cell, std::string& out) const {
    out += phrases_->Name(shape_.table, cell.property);
    if (cell.code == RecordCell::kString) {
      AppendJsonString(rare_.text(cell), out);
    } else if (cell.code == RecordCell::kJson) {
      out += phrases_->Nested(rare_.text(cell));
    } else {
      AppendJson(rare_.ValueOf(cell), out);
    }
  }

  void AppendChildren(size_t row, std::string& out) const {
    const bool object = shape_.is(Shape::Kind::kObject) || shape_.is(Shape::Kind::kProperties);
    out += object ? '{' : '[';
    const size_t start = out.size();
    for (size_t i = 0; i < children_.size(); ++i) {
      if (object && children_[i].Undefined(row)) continue;
      if (out.size() > start) out += ',';
      if (object) out += names_[i];
      children_[i].Append(row, out);
    }
    for (const RecordCell& cell :
         rare_.begins.empty() ? std::span<const RecordCell>() : rare_[row]) {
      if (out.size() > start) out += ',';
      AppendCell(cell, out);
    }
    out += object ? '}' : ']';
  }

  Shape shape_;
  Phrases* phrases_;
  const Vector* vector_ = nullptr;
  std::shared_ptr<Vector> spliced_;
  std::vector<BoundShape> children_;
  std::vector<std::string> names_;
  RecordCells rare_;
};

// V8 gives a long string pages of its own, which costs more than printing it.
void PrintInScript(ScriptEngine& engine, const Vector& values, std::string& out) {
  constexpr size_t kRowsAtOnce = 256;
  const Buffer<uint32_t> rows = Sequence(values.size());
  for (size_t first = 0; first < rows.size(); first += kRowsAtOnce) {
    const size_t count = std::min(kRowsAtOnce, rows.size() - first);
    engine.AppendJsonLines(values.Take(Indexes(rows).subspan(first, count)), out);
  }
}

bool PrintsNatively(const Snapshot& snapshot, const Shape& shape) {
  // JavaScript moves the names that are indexes to the front.
  const auto is_index = [](const ColumnInfo& info) { return ParseIndex(info.name).has_value(); };
  return !shape.Any([&](const Shape& part) {
    return (part.holds & kScript) != 0 ||
           (part.is(Shape::Kind::kProperties) &&
            std::ranges::any_of(snapshot.properties(part.table), is_index));
  });
}

}  // namespace

std::optional<Expression> PrintWholeRecords(Context& context, const Shape& shape) {
  if (!shape.NeedsScript() || !PrintsNatively(context.snapshot(), shape)) return {};
  return [shape, phrases = std::make_shared<Phrases>(context.snapshot())](ColumnBatch& batch) {
    const BoundShape bound(shape, batch, *phrases);
    std::vector<Value> texts(batch.size());
    std::string text;
    for (uint32_t row = 0; row < batch.size(); ++row) {
      text.clear();
      bound.Append(row, text);
      texts[row] = Value::String(text);
    }
    return Vector::Of(std::move(texts));
  };
}

JsonLinesWriter MakeJsonLinesWriter(Context& context, const Shape& shape) {
  if (PrintsNatively(context.snapshot(), shape)) {
    return [shape, phrases = std::make_shared<Phrases>(context.snapshot())](ColumnBatch& batch,
                                                                            std::string& out) {
      const BoundShape bound(shape, batch, *phrases);
      for (uint32_t row = 0; row < batch.size(); ++row) {
        bound.Append(row, out);
        out += '\n';
      }
    };
  }
  ScriptEngine& engine = context.engine();
  if (shape.is(Shape::Kind::kColumn)) {
    return [&engine, column = shape.column](ColumnBatch& batch, std::string& out) {
      PrintInScript(engine, batch.Column(column), out);
    };
  }
  return
      [&engine, builder = engine.MakeLoop(ElementLoopSpec{.input = shape, .keep_elements = true})](
          ColumnBatch& batch, std::string& out) {
        PrintInScript(engine, builder->Run(batch).elements, out);
      };
}

}  // namespace quern
