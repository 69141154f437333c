#pragma once

#include "base/error.h"
#include "exec/context.h"
#include "plan/analysis.h"

namespace quern {

// A batch does not fit in a routine's memory. The query then starts again without routines.
class OversizedBatch : public Error {
 public:
  explicit OversizedBatch(std::string_view reason) : Error(ErrorCode::kInternal, "{}", reason) {}
};

// A callback that runs as machine code on columns, and whose results are columns too.
class CompiledRoutine {
 public:
  // `usage` is what is observed of a result. Gives null, and sets `obstacle`, if the callback has
  // no routine, or that cannot be compiled for such elements.
  static std::shared_ptr<CompiledRoutine> Compile(Context& context, const CallbackFacts& facts,
                                                  const Shape& element, const Usage& usage,
                                                  std::string& obstacle);
  virtual ~CompiledRoutine() = default;

  virtual const Shape& shape() const = 0;
  // Adds the columns of shape() to `out`, which has a row for each range of the items. A callback
  // of one element takes ranges of one.
  virtual void Run(ColumnBatch& items, Indexes starts, ColumnBatch& out) = 0;
};

}  // namespace quern
