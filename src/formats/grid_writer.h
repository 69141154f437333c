#pragma once

#include <string>
#include <utility>
#include <vector>

#include "base/error.h"
#include "base/units.h"
#include "formats/grid.h"
#include "formats/result_writer.h"

namespace quern {

// The part that is common to the formats with columns.
class GridWriter : public ResultWriter {
 public:
  explicit GridWriter(ByteSink sink) : sink_(std::move(sink)) {}

  void Expect(std::string_view lines) final { grid_.Survey(lines); }
  void Write(std::string lines) final { grid_.Add(std::move(lines)); }
  void Finish() final { Print(grid_); }

  // In place of the three above.
  virtual void Print(Grid& grid) = 0;

 protected:
  static std::vector<std::string> NarrowHeader(Grid& grid) {
    std::vector<std::string> header = grid.Header();
    if (header.size() <= Grid::kMaxColumns) return header;
    throw Error(ErrorCode::kSizeLimit,
                "the result has {} columns, and the limit is {}; return rows instead of an object "
                "with many fields, or ask for JSON",
                FormatCount(header.size()), FormatCount(Grid::kMaxColumns));
  }

  const ByteSink& sink() const { return sink_; }

 private:
  const ByteSink sink_;
  Grid grid_;
};

}  // namespace quern
