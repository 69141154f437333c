#include "exec/compile/pushdown.h"

#include <algorithm>

#include "exec/expressions/column_tests.h"
#include "exec/stages/join.h"

namespace quern {
namespace {

bool OfProfile(const ColumnTest& test) { return test.column >= kProfileColumns; }

class Pusher {
 public:
  Pusher(const Snapshot& snapshot, Source::Kind source, Pushdown& pushdown)
      : snapshot_(snapshot), source_(source), pushdown_(pushdown) {}

  // Unset if JavaScript might throw on it. A profile's columns are numbered as in a join.
  std::optional<BoundTests> Bind(const Condition& condition) const {
    if (condition.kind > Condition::Kind::kAny) return BindComparison(condition);
    const bool all = condition.kind == Condition::Kind::kAll;
    BoundTests bound = BoundTests::Always(all);
    for (const Condition& part : condition.parts) {
      const std::optional<BoundTests> next = Bind(part);
      if (!next) return std::nullopt;
      all ? bound.And(*next) : bound.Or(*next);
    }
    return bound;
  }

  // Returns false if the steps after this filter cannot go before it.
  bool Push(const CallbackFacts& facts) {
    Pushed& pushed = pushdown_.filters.emplace_back(Pushed::kNothing);
    bool exact = true;
    for (const Condition& test : facts.tests) {
      if (Narrow(test)) pushed = Pushed::kPart;
      std::optional<BoundTests> bound = Bind(test);
      if (!bound) return false;
      exact = exact && bound->exact;
      for (std::vector<ColumnTest>& list : bound->tests) {
        const bool added = Add(std::move(list));
        exact = exact && added;
        if (added) pushed = Pushed::kPart;
      }
    }
    if (exact && facts.only_tests) pushed = Pushed::kAll;
    return facts.only_tests;
  }

 private:
  // The flag that lets a join's row lack `side`.
  bool& MayLack(const std::string& side) const {
    return side == "event" ? pushdown_.lone_profiles : pushdown_.lone_events;
  }

  bool IsOfSide(const Condition& test) const {
    return source_ == Source::Kind::kJoin && test.path.size() == 1 &&
           (test.path[0] == "event" || test.path[0] == "user");
  }

  bool Narrow(const Condition& test) {
    return IsOfSide(test) && HoldsFor(test, {}) == false &&
           HoldsFor(test, Value::MakeObject({})).has_value() &&
           std::exchange(MayLack(test.path[0]), false);
  }

  std::optional<BoundTests> BindComparison(const Condition& test) const {
    std::span<const std::string> path = test.path;
    bool of_profile = source_ == Source::Kind::kPeople;
    if (IsOfSide(test)) {
      const std::optional<bool> present = HoldsFor(test, Value::MakeObject({}));
      if (!present) return std::nullopt;
      return MayLack(path[0]) ? BoundTests::Unknown() : BoundTests::Always(*present);
    }
    if (source_ == Source::Kind::kJoin) {
      if (path.size() < 2 || MayLack(path[0])) return std::nullopt;
      of_profile = path[0] == "user";
      path = path.subspan(1);
    }
    if (path.empty()) return std::nullopt;
    return of_profile ? BindCondition(snapshot_, Table::kPeople, kProfileColumns, path, test)
                      : BindCondition(snapshot_, Table::kEvents, 0, path, test);
  }

  // False if the tests are of both sides of a join.
  bool Add(std::vector<ColumnTest> list) {
    // No row passes an empty list, and a join must not be left with the rows of its other side.
    const bool of_events =
        list.empty() ? source_ == Source::Kind::kEvents : std::ranges::none_of(list, OfProfile);
    if (of_events) {
      pushdown_.events.push_back(std::move(list));
      return true;
    }
    if (!std::ranges::all_of(list, OfProfile)) return false;
    for (ColumnTest& test : list) test.column -= kProfileColumns;
    pushdown_.lone_events = false;
    pushdown_.profiles.push_back(std::move(list));
    return true;
  }

  const Snapshot& snapshot_;
  Source::Kind source_;
  Pushdown& pushdown_;
};

}  // namespace

Pushdown::Pushdown(const Snapshot& snapshot, const Plan& plan, const Analysis& analysis)
    : lone_events(plan.source.lone_events), lone_profiles(plan.source.lone_profiles) {
  BoundTests selectors = BindEventSelectors(snapshot, plan.source.event_selectors);
  events = std::move(selectors.tests);
  has_selectors = selectors.exact;
  Pusher pusher(snapshot, plan.source.kind, *this);
  auto step = plan.steps.begin();
  for (; step != plan.steps.end() && step->kind == Step::Kind::kFilter; ++step) {
    if (step->accessor.kind != Accessor::Kind::kCallback ||
        !pusher.Push(analysis.callbacks[step->accessor.callback])) {
      return;
    }
  }
  // A user's first row stands for the user, so nothing after the scan may drop it.
  if (step == plan.steps.end() || step->kind != Step::Kind::kGroupByUser || !step->keys.empty() ||
      step->reducers.size() != 1 || step->reducers[0].kind != Reducer::Kind::kCustom ||
      !has_selectors || !plan.source.join_selectors.empty() ||
      std::ranges::any_of(filters, [](Pushed pushed) { return pushed != Pushed::kAll; })) {
    return;
  }
  const std::optional<Condition>& wanted = analysis.callbacks[step->reducers[0].callback].needed;
  if (std::optional<BoundTests> bound = wanted ? pusher.Bind(*wanted) : std::nullopt) {
    needed = std::move(bound->tests);
    std::erase_if(needed, [](const auto& list) { return std::ranges::any_of(list, OfProfile); });
  }
}

}  // namespace quern
