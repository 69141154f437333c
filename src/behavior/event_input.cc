#include "behavior/event_input.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/json.h"
#include "behavior/timeline.h"
#include "exec/columns/kernels.h"
#include "exec/expressions/paths.h"
#include "exec/expressions/predicates.h"

namespace quern {
namespace {

// Near-unique values would fill a table that lasted for the whole task.
constexpr uint32_t kMostValues = 1 << 16;

bool IsJoined(const Shape& record) { return std::ranges::count(record.names, "event") > 0; }

Shape EventField(const Context& context, const Shape& record, const std::string& name) {
  return FindPart(context, record, IsJoined(record) ? Path{"event", name} : Path{name}).value();
}

Value NullIfMissing(const Value& value) { return value.nullish() ? Value::Null() : value; }

}  // namespace

EventTests::EventTests(Context& context, const Value& tests, const std::vector<Shape>& keys,
                       const Shape& record, const Shape& name)
    : name_column_(name.column) {
  for (size_t index = 0; index < tests.items().size(); ++index) {
    const uint32_t bit = 1U << index;
    std::vector<SelectorEntry> selectors;
    for (const Value& choice : tests.items()[index].items()) {
      const Value event = choice.Member("event");
      if (const Value key = choice.Member("key"); !key.nullish()) {
        const uint32_t column = keys[static_cast<size_t>(key.number())].column;
        others_.emplace_back(bit, [column](ColumnBatch& batch) { return batch.Column(column); });
      } else if (const Value selector = choice.Member("selector"); !selector.nullish()) {
        selectors.push_back({.expression = selector.text()});
        if (!event.nullish()) selectors.back().event = event.text();
      } else if (event.nullish()) {
        for_all_ |= bit;
      } else if (const auto entry = name.dictionary->Find(event.text())) {
        by_name_.resize(kFirstEntry + name.dictionary->size(), 0);
        by_name_[kFirstEntry + *entry] |= bit;
      }
    }
    if (selectors.empty()) continue;
    const auto scope = IsJoined(record) ? SelectorScope::kJoin : SelectorScope::kEvent;
    others_.emplace_back(bit, MatchAny(context, selectors, scope, record));
  }
  for (uint32_t& marks : by_name_) marks |= for_all_;
}

Buffer<uint32_t> EventTests::Marks(ColumnBatch& batch) const {
  Buffer<uint32_t> marks(batch.size() + Timeline::kWindow);
  marks.resize(batch.size());
  if (by_name_.empty()) {
    std::ranges::fill(marks, for_all_);
  } else {
    LookUp(by_name_, batch.Column(name_column_).codes, marks.data());
  }
  for (const auto& [bit, test] : others_) {
    const Vector passed = test(batch);
    std::ranges::transform(marks, passed.codes, marks.begin(), [bit](uint32_t mark, uint32_t code) {
      return mark | (code == kTrueCode ? bit : 0);
    });
  }
  return marks;
}

EventValues::EventValues(std::vector<Shape> columns)
    : columns_(std::move(columns)),
      none_(columns_.size() == 1 ? Value::Null()
                                 : Value::MakeArray(Value::Array(columns_.size(), Value::Null()))) {
}

Buffer<uint32_t> EventValues::Number(ColumnBatch& batch) {
  if (columns_.empty()) return {};
  if (!index_ || index_->size() > kMostValues) {
    index_ = std::make_unique<TupleIndex>(columns_, NullIfMissing);
    extras_ = std::make_shared<Extras>();
    extras_->values.push_back(Value::String(ToJson(none_)));
    values_.clear();
    codes_.clear();
  }
  std::vector<const Vector*> vectors;
  vectors.reserve(columns_.size());
  for (const Shape& column : columns_) vectors.push_back(&batch.Column(column.column));
  Buffer<uint32_t> numbers = index_->Encode(vectors);
  values_.resize(index_->size());
  codes_.resize(index_->size(), 0);
  return numbers;
}

const Value& EventValues::At(uint32_t number) {
  Value& value = values_[number];
  if (value.is(Value::Kind::kUndefined)) {
    Value::Array parts;
    for (const Vector& part : index_->Decode({&number, 1})) parts.push_back(part.At(0));
    value = parts.size() == 1 ? parts[0] : Value::MakeArray(std::move(parts));
  }
  return value;
}

bool EventValues::Defined(uint32_t number) {
  const Value& value = At(number);
  return columns_.size() == 1 ? !value.nullish()
                              : !std::ranges::all_of(value.items(), &Value::nullish);
}

Vector EventValues::Column(Indexes numbers, bool as_json) {
  if (!as_json) {
    std::vector<Value> values;
    for (const uint32_t number : numbers) values.push_back(number == kNone ? none_ : At(number));
    return Vector::Of(std::move(values));
  }
  Vector column{.extras = extras_};
  for (const uint32_t number : numbers) {
    if (number != kNone && codes_[number] == 0) {
      codes_[number] = kFirstEntry + extras_->values.size();
      extras_->values.push_back(Value::String(ToJson(At(number))));
    }
    column.codes.push_back(number == kNone ? uint32_t{kFirstEntry} : codes_[number]);
  }
  return column;
}

EventInput::EventInput(Context& context, const Step& step, StageBuilder& builder)
    : context_(context),
      record_(builder.source_shape()),
      name_(EventField(context, record_, "name")),
      time_(EventField(context, record_, "time")) {
  const Value truths = step.options.Member("truths");
  std::vector<ValueRequest> requests;
  for (const Accessor& key : step.keys) {
    const bool truth = truths.items()[requests.size()].boolean();
    requests.push_back({key, truth ? Role::kTruth : Role::kValue, truth ? "filter" : "value"});
  }
  for (const std::vector<Shape>& columns :
       builder.pipeline().Bind(requests, PipelineBuilder::Elements::kUnused, builder.usage())) {
    keys_.push_back(columns[0]);
  }
  std::vector<std::string>& notes = context.environment().notes;
  const Value warnings = step.options.Member("warnings");
  for (const Value& warning : warnings.items()) notes.push_back(warning.text());
  notes.push_back(fmt::format("{}, time zone {}", step.options.Member("summary").text(),
                              context.snapshot().timezone()));
}

EventTests EventInput::Tests(const Value& tests) const {
  return {context_, tests, keys_, record_, name_};
}

EventValues EventInput::Values(const Value& keys) const {
  std::vector<Shape> columns;
  for (const Value& index : keys.items()) columns.push_back(key(index));
  return EventValues(std::move(columns));
}

}  // namespace quern
