#include "exec/compile/tabulated_callback.h"

#include <algorithm>

#include "exec/expressions/tabulation.h"
#include "exec/stages/join.h"

namespace quern {
namespace {

// Lists the columns of a projected shape, with the grain at which `usage` sees each.
void FindDependencies(const Shape& shape, const Usage& usage, std::vector<Dependency>& found) {
  if (shape.is(Shape::Kind::kColumn) || shape.is(Shape::Kind::kOptional)) {
    const bool coarse = (shape.holds & kAnything) == kNumbers;
    found.push_back({Shape::Column(shape.column, shape.holds, shape.dictionary),
                     coarse ? static_cast<double>(usage.grain) : 0});
  }
  for (size_t i = 0; i < shape.children.size(); ++i) {
    const auto member =
        usage.members.find(shape.is(Shape::Kind::kObject) ? shape.names[i] : std::to_string(i));
    const bool exact = member == usage.members.end() || usage.computed_members ||
                       i >= usage.whole_from || shape.is(Shape::Kind::kKey);
    FindDependencies(shape.children[i],
                     shape.is(Shape::Kind::kOptional) ? usage
                     : exact                          ? Usage::Whole()
                                                      : member->second,
                     found);
  }
}

}  // namespace

std::optional<Expression> TabulateCallback(Context& context, const Shape& elements,
                                           const ElementLoopSpec::Output& output,
                                           const ElementFacts& facts) {
  if (!facts.pure) return {};
  Shape input = context.projector().Project(elements, facts.input);
  if (input.NeedsScript()) return {};
  std::vector<Dependency> dependencies;
  FindDependencies(input, facts.input, dependencies);
  const bool varied = std::ranges::any_of(dependencies, [](const Dependency& dependency) {
    return dependency.grain == 0 && (dependency.column.holds & kVaried) != 0;
  });
  const bool per_user =
      !dependencies.empty() && std::ranges::all_of(dependencies, [](const Dependency& dependency) {
        return IsPerUserColumn(dependency.column.column);
      });
  // Hardly two events have the same time.
  const bool unique = std::ranges::any_of(dependencies, [](const Dependency& dependency) {
    return dependency.grain == 0 && dependency.column.column == kTimeColumn;
  });
  const bool table = !unique && (!varied || facts.costly);
  if (!table && !per_user) return {};
  Expression result = [loop = context.engine().MakeLoop(ElementLoopSpec{
                           .input = std::move(input), .outputs = {output}})](ColumnBatch& batch) {
    return std::move(loop->Run(batch).outputs[0]);
  };
  if (table) {
    result = output.role == Role::kTruth || output.role == Role::kKey
                 ? TabulateCodes(context, dependencies, result)
                 : Tabulate(context, dependencies, result);
  }
  return per_user ? OncePerUser(std::move(result)) : result;
}

}  // namespace quern
