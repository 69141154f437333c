#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "exec/columns/column_batch.h"
#include "exec/context.h"
#include "stream/key_fields.h"
#include "stream/line_command.h"

namespace quern {

// The options of quern.stream. See script/runtime/stream.ts.
struct StreamJob {
  // Throws kScript for a script that may not run commands.
  StreamJob(const Value& options, const TaskEnvironment& environment);

  // The command of a task, with Hadoop's variables in its environment.
  LineCommand Mapper(uint32_t task, const std::string& file) const;
  LineCommand Combiner(uint32_t task) const;
  LineCommand Reducer(uint32_t partition) const;

  bool map_only() const { return fields.partitions == 0; }

  std::string mapper;
  std::string combiner;
  std::string reducer;
  KeyFields fields;

 private:
  std::vector<std::string> Variables(uint32_t task, bool map) const;

  std::vector<std::string> variables_;
};

// Within a streaming job, an element is some whole lines, as one string of any bytes.
class LineChunks {
 public:
  explicit LineChunks(Context& context) : shape_(context.NewColumn(kStrings | kLooseStrings)) {}
  explicit LineChunks(Shape shape) : shape_(std::move(shape)) {}

  const Shape& shape() const { return shape_; }
  ColumnBatch Pack(std::string_view lines) const;
  std::string_view Unpack(ColumnBatch& batch) const;

 private:
  Shape shape_;
};

}  // namespace quern
