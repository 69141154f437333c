#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "exec/compile/explanation.h"
#include "exec/compile/pushdown.h"
#include "exec/context.h"
#include "plan/analysis.h"
#include "plan/plan.h"

namespace quern {

// An accessor whose values an operator needs as native columns.
struct ValueRequest {
  Accessor accessor;
  Role role;
  std::string_view label;  // For the explanation: "key", "sort" or "value".
};

// Turns the steps of one stage into transforms, and gives each callback the cheapest path that the
// analysis allows: native, tabulated, or a generated loop. JavaScript steps wait until something
// needs their result, so that they and the accessors after them fuse into one loop.
class PipelineBuilder {
 public:
  PipelineBuilder(Context& context, const Analysis& analysis, Explanation& explanation, Shape input)
      : context_(context),
        analysis_(analysis),
        explanation_(explanation),
        shape_(std::move(input)) {}

  // `usage` is what is observed of the elements that enter a step, by it and by all after it.
  void AddFilter(const Step& step, const Usage& usage, Pushed pushed = Pushed::kNothing);
  void AddMap(const Step& step, const Usage& usage);
  void AddFlatten(const Usage& usage);
  // Adds an operator that changes the elements to `output`. Requires a Bind just before.
  void Add(Transform transform, Shape output);

  // Adds one that only looks at them.
  void Watch(Transform transform) { transforms_.push_back(std::move(transform)); }

  // Says that nothing but the output will look at the elements. Requires a Bind just before.
  void PrintEarly();

  enum class Elements : uint8_t {
    kUnused,
    kUsed,    // shape() must describe them afterwards.
    kShared,  // They must also be objects in V8, so that all their users see the same ones.
  };
  // Ends the waiting steps, and computes the requests. Each gives one column, except that part of
  // an earlier key, as a key, gives a column for each part.
  std::vector<std::vector<Shape>> Bind(const std::vector<ValueRequest>& requests, Elements elements,
                                       const Usage& usage);

  const Shape& shape() const { return shape_; }
  // Whether the elements are still the stage's input, or a map's fields of it, as columns.
  bool untouched() const { return untouched_; }
  std::vector<Transform> TakeTransforms() { return std::move(transforms_); }

 private:
  // The loop that Bind is putting together.
  struct Loop {
    ElementLoopSpec spec;
    std::vector<uint32_t> columns;  // One for each output.
    Usage usage;
  };

  const ElementFacts* FactsOf(const Accessor& accessor) const;
  bool ReadOnly(const Accessor& accessor) const;
  Usage UsageOf(const Accessor& accessor) const;

  void Defer(const Step& step, const Usage& usage);
  // Gives each field of a map's result a column, if it can. It is in map_builder.cc, with AddMap.
  bool MapToColumns(const Step& step, const MappedFields& fields);
  // Adds a callback's compiled form to `after`, if it has one, and gives the shape of its results.
  std::optional<Shape> Compiled(const Accessor& accessor, const Usage& result,
                                std::vector<Transform>& after);

  // A column for a path or a callback that needs no JavaScript loop over the rows, if there is one.
  std::optional<Shape> Outside(const ElementLoopSpec::Output& output, std::string_view label,
                               std::vector<Transform>& after);
  Shape Inside(const ElementLoopSpec::Output& output, Loop& loop);
  std::optional<std::vector<Shape>> KeyParts(const Accessor& accessor,
                                             std::vector<Transform>& after);
  Shape Compute(Expression expression, int holds, std::vector<Transform>& after,
                const Dictionary* dictionary = nullptr);
  Shape ApplyMappers(const Accessor& accessor, Shape base, bool group_key,
                     std::vector<Transform>& after);
  void AddLoop(Loop loop);

  Context& context_;
  const Analysis& analysis_;
  Explanation& explanation_;
  Shape shape_;
  bool untouched_ = true;
  std::vector<Transform> transforms_;
  std::vector<Step> waiting_;
  Usage waiting_usage_;  // Of the elements that enter the first waiting step.
};

}  // namespace quern
