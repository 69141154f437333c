#include "optimize/plan_flow.h"

#include <string>

#include "optimize/list_operation.h"

namespace quern::optimize {
namespace {

using Class = Object::Class;
using Use = Slot::Use;

// The arrays and objects that one step makes.
enum Part : uint8_t { kKeyPart, kListPart, kFirstReducerPart };

// Whether a script can tell these elements, or their parts, from copies of them.
bool IdentityShows(const Values& elements) {
  Values reached = {.objects = elements.objects};
  for (size_t known = 0; known != reached.objects.size();) {
    const std::vector<Object*> objects = reached.objects;
    known = objects.size();
    for (const Object* object : objects) reached.Add({.objects = object->contents.objects});
  }
  return std::ranges::any_of(reached.objects, [](const Object* object) {
    return object->maker->phase == Activity::Phase::kEngine &&
           (object->compared || object->changed_late || object->escaped);
  });
}

}  // namespace

PlanFlow::PlanFlow(Interpreter& interpreter, const Plan& plan)
    : interpreter_(interpreter),
      heap_(interpreter.heap()),
      plan_(plan),
      slots_(plan.callbacks.size()),
      stages_(plan.steps.size()) {
  do {
    RunOnce();
  } while (heap_.TakeChanged());
  for (const Slot& slot : slots_) {
    // The set-up did make each callback, so the analysis has missed something if it found none.
    if (slot.function != nullptr && interpreter_.ClosuresOf(*slot.function).empty()) throw GiveUp();
  }
}

void PlanFlow::RunOnce() {
  interpreter_.RunSetUp();
  on_records_ = is_stored_ = plan_.source.stored();
  latest_untouched_ = true;
  latest_records_ = {};
  Values elements = on_records_ ? Values() : ReadRecords();
  for (size_t index = 0; index < stages_.size(); ++index) {
    Stage& stage = stages_[index];
    if (stage.frame == nullptr) {
      stage.frame = &interpreter_.Begin({.phase = Activity::Phase::kEngine});
      stage.tap = &NewTap(nullptr, on_records_);
    }
    elements.Add(*stage.tap);
    elements = interpreter_.Within(*stage.frame, nullptr,
                                   [&] { return RunStep(plan_.steps[index], stage, elements); });
  }
  heap_.Show(elements);
}

// Those of a source other than the store.
Values PlanFlow::ReadRecords() {
  if (plan_.source.kind == Source::Kind::kReader) return Values::Of(kUnknown);
  if (data_.empty()) data_ = heap_.DataIn(heap_.Make(Class::kData));
  return data_;
}

// Each step gets records of its own, so that what a later one does to them is not held against an
// earlier one. Those of a step that had effects stay among them.
void PlanFlow::Refresh(Values& elements, Values& records) {
  if (!on_records_) return;
  if (records.empty()) records = NewRecords();
  if (latest_untouched_) {
    for (Object* record : latest_records_.objects) std::erase(elements.objects, record);
  }
  elements.Add(records);
  latest_records_ = records;
  latest_untouched_ = true;
}

Values PlanFlow::RunStep(const Step& step, Stage& stage, Values elements) {
  Refresh(elements, stage.records);
  switch (step.kind) {
    case Step::Kind::kFilter:
      Heap::Test(Access(step.accessor, elements, Use::kFilter));
      return elements;
    case Step::Kind::kMap:
      elements = Access(step.accessor, elements, Use::kMap);
      on_records_ = false;
      return elements;
    case Step::Kind::kFlatten:
      on_records_ = false;
      return Flatten(heap_, elements);
    case Step::Kind::kSortAscending:
    case Step::Kind::kSortDescending:
      heap_.Show(Access(step.accessor, elements, Use::kAccessor));
      is_stored_ = false;
      return elements;
    case Step::Kind::kLimit:
      is_stored_ = false;
      return elements;
    case Step::Kind::kFlatMap:
    case Step::Kind::kMapBatch:
    case Step::Kind::kMapReduce:
      return RunOperator(step, elements);
    case Step::Kind::kExtension:
      for (const Accessor& key : step.keys) heap_.Show(Access(key, elements, Use::kAccessor));
      on_records_ = is_stored_ = false;
      return heap_.DataIn(interpreter_.Allocate(Class::kData));
    case Step::Kind::kReduce:
    case Step::Kind::kGroupBy:
    case Step::Kind::kGroupByUser:
      break;
  }
  elements = RunGroup(step, stage, std::move(elements));
  on_records_ = is_stored_ = false;
  return elements;
}

// Only the input of these steps is followed. What they yield is taken for anything.
Values PlanFlow::RunOperator(const Step& step, const Values& elements) {
  const Use use = step.kind == Step::Kind::kMapReduce  ? Use::kOpaque
                  : step.kind == Step::Kind::kMapBatch ? Use::kBatch
                                                       : Use::kAccessor;
  const Values result = Access(step.accessor, elements, use);
  heap_.Show(result);
  heap_.Escape(result);
  on_records_ = is_stored_ = false;
  Values anything = Values::Of(kUnknown);
  const auto reduce = [&](const Reducer& reducer) {
    heap_.Escape(reducer.kind == Reducer::Kind::kCustom
                     ? CallSlot(reducer.callback, Use::kOpaque, anything)
                     : Reduce(reducer, anything, /*by_user=*/false, kFirstReducerPart));
  };
  for (const Accessor& key : step.keys) heap_.Escape(Access(key, anything, Use::kOpaque));
  if (step.combiner) reduce(*step.combiner);
  std::ranges::for_each(step.reducers, reduce);
  return anything;
}

Values PlanFlow::RunGroup(const Step& step, Stage& stage, Values elements) {
  for (const Accessor& key : step.keys) heap_.Show(Access(key, elements, Use::kAccessor));
  Refresh(elements, stage.reducer_records);
  stage.reduced = elements;
  const bool by_user = step.kind == Step::Kind::kGroupByUser;
  Values value;
  Object& list = interpreter_.Allocate(Class::kArray, kListPart);
  for (size_t index = 0; index < step.reducers.size(); ++index) {
    const int part = kFirstReducerPart + static_cast<int>(index);
    value = Reduce(step.reducers[index], elements, by_user, part);
    heap_.Define(list, std::to_string(index), value);
  }
  if (step.reducer_list) value = Values::Of(list);
  if (step.kind == Step::Kind::kReduce) return value;

  Object& row = interpreter_.Allocate(Class::kPlain);
  const Values parts = Values::Of(kPrimitive) | Values::Of(interpreter_.Allocate(Class::kDate));
  heap_.Define(row, "key", interpreter_.ArrayOf(parts, kKeyPart));
  heap_.Define(row, "value", value);
  return Values::Of(row);
}

Values PlanFlow::Access(const Accessor& accessor, const Values& elements, Use use) {
  if (accessor.kind == Accessor::Kind::kPath) return FollowPath(accessor.path, elements);
  if (accessor.kind == Accessor::Kind::kCallback) return CallSlot(accessor.callback, use, elements);
  Values inputs;
  for (const Accessor& input : accessor.inputs) {
    inputs.Add(Access(input, elements, Use::kAccessor));
  }
  heap_.Show(inputs);
  // A mapper gives parts of its input, or casts of them.
  const Values parts = FlattenDeeply(heap_, inputs) | Values::Of(kPrimitive);
  return parts | heap_.DataIn(interpreter_.Allocate(Class::kData)) |
         interpreter_.ArrayOf(parts, -1);
}

Values PlanFlow::FollowPath(const std::vector<std::string>& path, Values values) {
  Values joined;
  for (size_t index = 0; index < path.size(); ++index) {
    values = interpreter_.Get(values, Key::Named(path[index]));
    if (path[index] != "properties" || index + 2 >= path.size()) continue;
    std::string name = path[index + 1];
    for (size_t next = index + 2; next < path.size(); ++next) name += "." + path[next];
    joined.Add(interpreter_.Get(values, Key::Named(name)));
  }
  return path.empty() ? values : values | joined | Values::Of(kUndefined);
}

Values PlanFlow::Reduce(const Reducer& reducer, const Values& elements, bool by_user, int part) {
  switch (reducer.kind) {
    case Reducer::Kind::kCount:
    case Reducer::Kind::kNull:
      return Values::Of(kNumber | kNull);
    case Reducer::Kind::kUnique:
      heap_.Show(Access(reducer.input, elements, Use::kAccessor));
      return Values::Of(kNumber);
    case Reducer::Kind::kCollect: {
      heap_.Show(Access(reducer.input, elements, Use::kAccessor));
      return heap_.DataIn(interpreter_.Allocate(Class::kData, part));
    }
    case Reducer::Kind::kAny:
      return elements;
    case Reducer::Kind::kMinBy:
    case Reducer::Kind::kMaxBy:
      Heap::Test(Access(reducer.input, elements, Use::kAccessor));
      return elements | Values::Of(kNull);
    case Reducer::Kind::kGroupLimits:
      heap_.Show(FollowPath({"key"}, elements));
      [[fallthrough]];
    case Reducer::Kind::kTop:
      Heap::Test(FollowPath({"value"}, elements));
      return interpreter_.ArrayOf(elements, part);
    case Reducer::Kind::kObjectMerge: {
      // Its result shares the leaves of its inputs.
      heap_.Show(elements);
      Values leaves = elements;
      while (leaves.Add(heap_.Contents(leaves))) {
      }
      Object& merged = interpreter_.Allocate(Class::kPlain, part);
      heap_.Fill(merged, leaves | Values::Of(merged) | Values::Of(kNumber));
      return Values::Of(merged);
    }
    case Reducer::Kind::kCustom:
      return CallSlot(reducer.callback, Use::kReducer, elements, by_user);
    case Reducer::Kind::kSummary:
    case Reducer::Kind::kPercentiles:
      Heap::Test(Access(reducer.input, elements, Use::kAccessor));
      return heap_.DataIn(interpreter_.Allocate(Class::kData, part));
    case Reducer::Kind::kSampledCount:
    case Reducer::Kind::kSum:
    case Reducer::Kind::kAverage:
    case Reducer::Kind::kMin:
    case Reducer::Kind::kMax:
    case Reducer::Kind::kPercentile:
      break;
  }
  Heap::Test(Access(reducer.input, elements, Use::kAccessor));
  return Values::Of(kNumber | kNull);
}

Values PlanFlow::CallSlot(uint32_t index, Use use, const Values& elements, bool by_user) {
  Slot& slot = slots_[index];
  if (slot.start == nullptr) {
    slot.use = use;
    slot.function = interpreter_.script().FunctionOf(plan_.callbacks[index]);
    slot.start = &interpreter_.Begin({.sees_stored = is_stored_});
    slot.input = &NewTap(slot.start->activity, on_records_);
    slot.on_records = on_records_;
  }
  slot.elements = {.types = elements.types, .open = elements.types, .objects = elements.objects};
  const Node* place = slot.function != nullptr ? slot.function : &interpreter_.script().program();
  interpreter_.Within(*slot.start, place, [&] {
    Values tapped = elements;
    tapped.Add(*slot.input);
    Arguments arguments = {{tapped}};
    if (use == Use::kReducer) {
      const Values previous =
          by_user ? slot.result | Values::Of(kUndefined) : interpreter_.ArrayOf(slot.result, 1);
      arguments = {{previous, interpreter_.ArrayOf(tapped)}};
    } else if (use == Use::kBatch) {
      arguments = {{interpreter_.ArrayOf(tapped)}};
    } else if (use == Use::kOpaque) {
      arguments = {{tapped, Values::Of(kUnknown)}};
    }
    const Values callee =
        slot.function != nullptr ? interpreter_.ClosuresOf(*slot.function) : Values::Of(kUnknown);
    const Values result = interpreter_.Call(callee, {interpreter_.NoReceiver(), arguments});
    Heap::Keep(result);
    heap_.Grow(slot.result, result);
    return Values();
  });
  // The engine compares the results of a merging reducer, to see whether it does merge.
  if (use == Use::kReducer && !by_user && slot.function != nullptr &&
      ReadsPrevious(*slot.function)) {
    heap_.Show(slot.result);
  }
  latest_untouched_ = latest_untouched_ && slot.activity().pure();
  return slot.result;
}

ElementFacts PlanFlow::FactsOf(const Slot& slot) const {
  return {.input = slot.input->ToUsage(),
          .read_only = !slot.input->tree().changed,
          .pure = slot.use != Use::kReducer && slot.activity().pure(),
          .costly = slot.activity().cost != Cost::kSlight};
}

std::vector<Usage> PlanFlow::Usages() const {
  std::vector<Usage> usages;
  usages.reserve(stages_.size());
  for (const Stage& stage : stages_) usages.push_back(stage.tap->ToUsage());
  return usages;
}

std::set<size_t> PlanFlow::StepsThatMayCopy() const {
  std::set<size_t> steps;
  for (size_t index = 0; index < stages_.size(); ++index) {
    if (!IdentityShows(stages_[index].reduced)) steps.insert(index);
  }
  return steps;
}

Tap& PlanFlow::NewTap(const Activity* reader, bool on_records) {
  const Source& source = plan_.source;
  return heap_.MakeTap({.input = on_records ? TapTree::Input::kRecord : TapTree::Input::kOther,
                        .recent = source.kind != Source::Kind::kPeople && source.from >= 0,
                        .reader = reader});
}

Values PlanFlow::NewRecord(std::initializer_list<std::pair<const char*, Types>> fields) {
  Object& record = heap_.Make(Class::kRecord);
  Object& properties = heap_.Make(Class::kProperties);
  heap_.Fill(properties, heap_.DataIn(heap_.Make(Class::kData)));
  heap_.Define(record, "properties", Values::Of(properties));
  heap_.Define(record, "distinct_id", Values::Of(kString | kUndefined));
  heap_.Define(record, "time", Values::Of(kNumber));
  for (const auto& [name, types] : fields) heap_.Define(record, name, Values::Of(types));
  return Values::Of(record);
}

Values PlanFlow::NewRecords() {
  const Source::Kind kind = plan_.source.kind;
  Values profile = NewRecord({{"last_seen", kNumber}});
  if (kind == Source::Kind::kPeople) return profile;
  Values event = NewRecord({{"name", kString}, {"sampling_factor", kNumber}, {"dataset", kString}});
  Object& labels = heap_.Make(Class::kArray);
  heap_.Fill(labels, Values::Of(kString));
  heap_.Define(*event.objects.front(), "labels", Values::Of(labels));
  if (kind == Source::Kind::kEvents) return event;
  Object& row = heap_.Make(Class::kRecord);
  heap_.Define(row, "distinct_id", Values::Of(kString | kUndefined));
  heap_.Define(row, "event", event | Values::Of(kUndefined));
  heap_.Define(row, "user", profile | Values::Of(kUndefined));
  return Values::Of(row);
}

}  // namespace quern::optimize
