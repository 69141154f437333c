#include "exec/columns/cargo.h"

namespace quern {

Cargo::Cargo(Context& context, const Shape& input)
    : context_(context), shape_(Adopt(context, input)) {}

Shape Cargo::Adopt(Context& context, Shape shape) {
  std::shared_ptr<ElementLoop> builder;
  if (shape.is(Shape::Kind::kProperties)) {
    builder = context.engine().MakeLoop(ElementLoopSpec{.input = shape, .keep_elements = true});
    shape = Shape::Column(0, kScript);
  }
  if (shape.is(Shape::Kind::kColumn) || shape.is(Shape::Kind::kOptional)) {
    const uint32_t output = context.NewColumn(shape.holds).column;
    parts_.push_back({shape.column, builder, output, ColumnStore(context.engine(), shape)});
    shape.column = output;
  }
  for (Shape& child : shape.children) child = Adopt(context, std::move(child));
  return shape;
}

void Cargo::Append(ColumnBatch& batch) {
  if (batch.size() == 0) return;
  for (Part& part : parts_) {
    if (part.builder) {
      part.store.Append(part.builder->Run(batch).elements);
    } else {
      part.store.Append(batch.Column(part.input));
    }
  }
  size_ += batch.size();
}

void Cargo::Append(ByteReader& in) {
  size_ += in.Get<uint32_t>();
  for (Part& part : parts_) part.store.Append(ReadVector(context_, in));
}

void Cargo::Clear() {
  for (Part& part : parts_) part.store.Clear();
  size_ = 0;
}

void Cargo::Put(Indexes slots, ColumnBatch& out) const {
  for (const Part& part : parts_) out.Set(part.output, TakeOrUndefined(part.store.rows(), slots));
}

void Cargo::Write(Indexes slots, ByteWriter& out) const {
  out.Put<uint32_t>(slots.size());
  for (const Part& part : parts_) WriteVector(context_, part.store.rows().Take(slots), out);
}

}  // namespace quern
