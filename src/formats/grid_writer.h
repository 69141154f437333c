#pragma once

#include <string>
#include <utility>

#include "formats/grid.h"
#include "formats/result_writer.h"

namespace quern {

// The part that is common to the formats with columns.
class GridWriter : public ResultWriter {
 public:
  explicit GridWriter(ByteSink sink) : sink_(std::move(sink)) {}

  void Write(std::string lines) final { grid_.Add(std::move(lines)); }

  void Finish() final {
    Print(grid_);
    if (!out_.empty()) sink_(out_);
  }

 protected:
  virtual void Print(Grid& grid) = 0;

  std::string& out() { return out_; }

  void EndLine() {
    out_ += '\n';
    if (out_.size() < (256 << 10)) return;
    sink_(out_);
    out_.clear();
  }

 private:
  const ByteSink sink_;
  Grid grid_;
  std::string out_;
};

}  // namespace quern
