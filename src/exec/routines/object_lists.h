#pragma once

#include "exec/aggregates/grouping.h"
#include "exec/context.h"

namespace quern {

// Objects with computed names, as lists of their entries. V8 makes them when it first needs them,
// and object_merge can add them up before that.
class ObjectLists : public ScriptArray {
 public:
  // Makes an object of each range of a batch that has the two columns.
  static std::shared_ptr<RangeLoop> MakeBuilder(ScriptEngine& engine, Shape key, Shape value);

  // A script vector with an object for each range of entries. No name is one that objects inherit.
  static Vector Wrap(std::shared_ptr<RangeLoop> builder, Buffer<uint32_t> starts, Vector keys,
                     Vector values);

  // The sum of the objects in each run, if `objects` are still such lists and hold only numbers.
  static std::optional<Vector> Sum(const Vector& objects, const Runs& runs);

  uint32_t Append(const Vector& values) override { return Resolve().Append(values); }
  ScriptArray& Resolve() override;

 private:
  static constexpr uint32_t kKeyColumn = 0;
  static constexpr uint32_t kValueColumn = 1;

  std::shared_ptr<RangeLoop> builder_;
  Buffer<uint32_t> starts_;
  ColumnBatch entries_;
  std::shared_ptr<ScriptArray> built_;
};

}  // namespace quern
