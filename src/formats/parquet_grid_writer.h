#pragma once

#include "formats/grid_writer.h"

namespace quern {

// A column has the type that all its cells share. One that mixes types is text.
class ParquetGridWriter : public GridWriter {
 public:
  using GridWriter::GridWriter;

  void Print(Grid& grid) override;
};

}  // namespace quern
