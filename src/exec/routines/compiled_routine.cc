#include "exec/routines/compiled_routine.h"

#include <algorithm>
#include <bit>

#include "base/error.h"
#include "base/json.h"
#include "base/text.h"
#include "exec/routines/emitter.h"
#include "exec/routines/object_lists.h"

namespace quern {
namespace {

using Part = Routine::Part;

// Only the pages that get used cost anything.
constexpr size_t kLeastCapacity = 1 << 17;
// Each string that it meets of several dictionaries is copied.
constexpr uint32_t kMostStringsCopied = 1 << 18;

class WasmRoutine : public CompiledRoutine {
 public:
  WasmRoutine(Context& context, const CallbackFacts& facts, const Shape& record, const Usage& usage)
      : context_(context),
        routine_(facts.routine),
        in_parts_(routine_->takes_items && facts.reads_previous),
        types_(context, *routine_, record, facts.outer.items()),
        strings_(types_.dictionaries()),
        shape_(ShapeOf(routine_->result, usage)) {
    for (const Dictionary* dictionary : types_.dictionaries()) {
      if (dictionary->size() > kMostStringsCopied &&
          (strings_.dictionary() == nullptr || !routine_->map_stores.empty())) {
        throw Uncompilable{0, "a column has too many distinct strings"};
      }
    }
    Emit(kLeastCapacity);
  }

  const Shape& shape() const override { return shape_; }

 private:
  struct Output {
    uint32_t column;
    std::shared_ptr<RangeLoop> builder;  // For a map.
  };

  Shape ColumnFor(const ValueType& type) {
    const bool strings = type.may_be(ValueType::kString);
    const Dictionary* dictionary = strings ? strings_.dictionary() : nullptr;
    const bool varied = type.may_be(ValueType::kNumber) ||
                        (dictionary != nullptr && dictionary == &context_.snapshot().users());
    return context_.NewColumn((type.is_only(ValueType::kNumber) && type.bits != 0 ? 0 : kStrings) |
                                  (type.may_be(ValueType::kNumber) ? kNumbers : 0) |
                                  (type.may_be(ValueType::kBoolean) ? kBooleans : 0) |
                                  (strings ? kLooseStrings : 0) | (varied ? kVaried : 0),
                              dictionary);
  }

  ValueType KeysOf(uint32_t map) const {
    return {types_.map(map).keys.is_only(ValueType::kNumber) ? ValueType::kNumber
                                                             : ValueType::kString};
  }

  Shape ShapeOf(const Part& part, const Usage& usage) {
    if (part.kind == Part::Kind::kObject) {
      const bool all = usage.whole || usage.computed_members;
      std::vector<std::pair<std::string, Shape>> fields;
      for (const Part& field : part.fields) {
        if (all && field.late)
          throw Uncompilable{0, "its result gets fields that its literal lacks"};
        if (!all && !usage.members.contains(field.name)) continue;
        fields.emplace_back(field.name,
                            ShapeOf(field, all ? Usage::Whole() : usage.members.at(field.name)));
      }
      return Shape::Object(std::move(fields));
    }
    const bool is_map = part.kind == Part::Kind::kMap;
    Shape column = is_map ? context_.NewColumn(kScript) : ColumnFor(types_.variable(part.index));
    parts_.push_back(&part);
    outputs_.push_back({column.column});
    if (is_map) {
      outputs_.back().builder =
          ObjectLists::MakeBuilder(context_.engine(), ColumnFor(KeysOf(part.index)),
                                   ColumnFor(types_.map(part.index).values));
    }
    return column;
  }

  void Emit(size_t capacity) {
    module_ = RoutineEmitter(*routine_, types_, strings_, capacity).Emit(parts_, in_parts_);
    capacity_ = capacity;
    instance_ = nullptr;
  }

  template <typename T>
  T* At(uint32_t offset) const {
    return reinterpret_cast<T*>(instance_->memory() + offset);
  }

  void MakeRoom(size_t rows) try {
    if (rows > capacity_) Emit(std::bit_ceil(rows));
    if (instance_) return;
    instance_ =
        context_.engine().Instantiate(module_.bytes, [this](uint32_t index) { Call(index); });
    for (const auto& [offset, items] : module_.constants)
      std::ranges::copy(items, At<uint64_t>(offset));
  } catch (const Uncompilable& refusal) {
    throw OversizedBatch(refusal.reason);
  }

  void Run(ColumnBatch& items, Indexes starts, ColumnBatch& out) override {
    MakeRoom(items.size());
    std::ranges::copy(starts, At<uint32_t>(module_.starts));
    for (const auto& [column, arrays] : module_.columns) {
      const Vector& vector = items.Column(column);
      if (arrays.codes) strings_.Translate(vector, At<uint32_t>(*arrays.codes));
      if (arrays.numbers) std::ranges::copy(vector.numbers, At<double>(*arrays.numbers));
    }
    const uint32_t ranges = starts.size() - 1;
    uint32_t longest = 0;
    for (size_t i = 0; i < ranges && !module_.maps.empty(); ++i)
      longest = std::max(longest, starts[i + 1] - starts[i]);
    const size_t slots = SlotsFor(*routine_, longest);
    for (const RoutineModule::Map& map : module_.maps)
      std::fill_n(At<uint32_t>(map.slots), slots, 0);
    instance_->Run(ranges, slots - 1);

    for (size_t i = 0; i < outputs_.size(); ++i) {
      const Output& output = outputs_[i];
      const std::span<const uint64_t> boxes(At<uint64_t>(module_.outputs[i]), ranges);
      out.Set(output.column, output.builder ? ReadMaps(parts_[i]->index, boxes, output.builder)
                                            : Unbox(boxes, types_.variable(parts_[i]->index)));
    }
  }

  void Call(uint32_t index) {
    const Routine::Function& function = routine_->functions.at(index);
    functions_.resize(routine_->functions.size());
    if (!functions_[index]) functions_[index] = context_.engine().MakeFunction(function.text);
    uint64_t* const box = At<uint64_t>(RoutineModule::kArgument);
    const Value result =
        functions_[index](Unbox({box, 1}, {ValueType::kNumber | ValueType::kString}).At(0));
    const bool inherited =
        !module_.maps.empty() && result.is(Value::Kind::kString) && IsInherited(result.text());
    if (inherited || !ValueType::Of(result).is_only(ValueType::Of(function).bits)) {
      throw Error(ErrorCode::kScript, "a compiled callback cannot hold {}", ToJson(result));
    }
    *box = Box(result, strings_);
  }

  Vector Unbox(std::span<const uint64_t> boxes, const ValueType& type) const {
    Vector vector;
    if (type.may_be(ValueType::kNumber)) {
      vector.numbers.resize(boxes.size());
      std::ranges::transform(boxes, vector.numbers.begin(),
                             [](uint64_t box) { return std::bit_cast<double>(box ^ kBoxFlip); });
      if (type.is_only(ValueType::kNumber)) return vector;
    }
    vector.codes.resize(boxes.size());
    std::ranges::transform(boxes, vector.codes.begin(), [](uint64_t box) {
      return box <= UINT32_MAX ? box : uint64_t{kNumberCode};
    });
    if (type.may_be(ValueType::kString)) strings_.Lend(vector);
    return vector;
  }

  Vector ReadMaps(uint32_t map, std::span<const uint64_t> ranges,
                  const std::shared_ptr<RangeLoop>& builder) const {
    Buffer<uint32_t> starts(ranges.size() + 1);
    starts[0] = 0;
    for (size_t i = 0; i < ranges.size(); ++i)
      starts[i + 1] = starts[i] + (ranges[i] >> 32) - ranges[i];
    const auto read = [&](uint32_t offset, const ValueType& type) {
      // The entries of a user's earlier calls may lie between.
      auto* const boxes = At<uint64_t>(offset) + 1;
      for (size_t i = 0; i < ranges.size(); ++i) {
        const uint32_t first = ranges[i] - 1;
        if (first != starts[i])
          std::copy_n(boxes + first, starts[i + 1] - starts[i], boxes + starts[i]);
      }
      return Unbox({boxes, starts.back()}, type);
    };
    Vector keys = read(module_.maps[map].keys, KeysOf(map));
    Vector values = read(module_.maps[map].values, types_.map(map).values);
    return ObjectLists::Wrap(builder, std::move(starts), std::move(keys), std::move(values));
  }

  Context& context_;
  const std::shared_ptr<const Routine> routine_;
  const bool in_parts_;
  const RoutineTypes types_;
  StringCodes strings_;
  std::vector<const Part*> parts_;
  std::vector<Output> outputs_;  // One for each part.
  const Shape shape_;
  RoutineModule module_;
  size_t capacity_ = 0;
  std::unique_ptr<WasmInstance> instance_;
  std::vector<std::function<Value(const Value&)>> functions_;
};

}  // namespace

std::shared_ptr<CompiledRoutine> CompiledRoutine::Compile(Context& context,
                                                          const CallbackFacts& facts,
                                                          const Shape& element, const Usage& usage,
                                                          std::string& obstacle) try {
  obstacle = facts.routine_obstacle;
  if (!facts.routine || !element.is(Shape::Kind::kObject)) return nullptr;
  if (!facts.outer.nested())
    throw Uncompilable{0, "it uses an outer value that is not a primitive or an array of them"};
  return std::make_shared<WasmRoutine>(context, facts, element, usage);
} catch (const Uncompilable& refusal) {
  obstacle = refusal.line == 0 ? std::string(refusal.reason)
                               : fmt::format("on line {}, {}", refusal.line, refusal.reason);
  return nullptr;
}

}  // namespace quern
