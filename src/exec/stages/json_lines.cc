#include "exec/stages/json_lines.h"

#include "base/json.h"
#include "exec/expressions/paths.h"

namespace quern {
namespace {

// A shape with its columns looked up for one batch.
class BoundShape {
 public:
  BoundShape(const Shape& shape, ColumnBatch& batch) : shape_(shape) {
    if (shape.is(Shape::Kind::kColumn) || shape.is(Shape::Kind::kOptional)) {
      vector_ = &batch.Column(shape.column);
    }
    for (const Shape& child : shape.children) children_.emplace_back(child, batch);
    for (const std::string& name : shape.names) AppendJsonString(name, names_.emplace_back());
    if (shape.is(Shape::Kind::kKey) && !Unspliced(shape, batch)) {
      spliced_ = std::make_shared<Vector>(Assemble(shape, batch));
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
      AppendJson(vector_->extras->values[code - vector_->first_extra()], out);
    } else if (code >= kFirstEntry) {
      AppendJsonString(vector_->dictionary->Text(code - kFirstEntry), out);
    } else {
      AppendJson(vector_->At(row), out);
    }
  }

  void AppendChildren(size_t row, std::string& out) const {
    const bool object = shape_.is(Shape::Kind::kObject);
    out += object ? '{' : '[';
    const size_t start = out.size();
    for (size_t i = 0; i < children_.size(); ++i) {
      if (object && children_[i].Undefined(row)) continue;
      if (out.size() > start) out += ',';
      if (object) out.append(names_[i]) += ':';
      children_[i].Append(row, out);
    }
    out += object ? '}' : ']';
  }

  const Shape& shape_;
  const Vector* vector_ = nullptr;
  std::shared_ptr<Vector> spliced_;
  std::vector<BoundShape> children_;
  std::vector<std::string> names_;
};

}  // namespace

JsonLinesWriter MakeJsonLinesWriter(Context& context, const Shape& shape) {
  if (!shape.NeedsScript()) {
    return [shape](ColumnBatch& batch, std::string& out) {
      const BoundShape bound(shape, batch);
      for (uint32_t row = 0; row < batch.size(); ++row) {
        bound.Append(row, out);
        out += '\n';
      }
    };
  }
  ScriptEngine& engine = context.engine();
  if (shape.is(Shape::Kind::kColumn)) {
    return [&engine, column = shape.column](ColumnBatch& batch, std::string& out) {
      engine.AppendJsonLines(batch.Column(column), out);
    };
  }
  return
      [&engine, builder = engine.MakeLoop(ElementLoopSpec{.input = shape, .keep_elements = true})](
          ColumnBatch& batch, std::string& out) {
        engine.AppendJsonLines(builder->Run(batch).elements, out);
      };
}

}  // namespace quern
