#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "base/bytes.h"
#include "exec/columns/column_store.h"
#include "exec/context.h"

namespace quern {

// Elements that an operator holds on to, in numbered slots. They stay columns, so holding a record
// or sending it through a shuffle costs only the fields that are used later.
class Cargo {
 public:
  // `input` describes the elements in the batches to come, and is already projected.
  Cargo(Context& context, const Shape& input);

  // Describes the elements in the batches that Put fills.
  const Shape& shape() const { return shape_; }
  uint32_t size() const { return size_; }

  void Append(ColumnBatch& batch);
  // Appends what Write wrote.
  void Append(ByteReader& in);
  void Clear();

  // Sets the columns of `out` to these slots. kNoRow gives undefined in each.
  void Put(Indexes slots, ColumnBatch& out) const;
  void Write(Indexes slots, ByteWriter& out) const;

 private:
  struct Part {
    uint32_t input;
    // Builds a whole `properties`, which has no one column.
    std::shared_ptr<ElementLoop> builder;
    uint32_t output;
    ColumnStore store;
  };

  Shape Adopt(Context& context, Shape shape);

  const Context& context_;
  std::vector<Part> parts_;
  Shape shape_;
  uint32_t size_ = 0;
};

}  // namespace quern
