#include "exec/routines/object_lists.h"

#include <algorithm>
#include <numeric>

#include "exec/columns/value_index.h"

namespace quern {

std::shared_ptr<RangeLoop> ObjectLists::MakeBuilder(ScriptEngine& engine, Shape key, Shape value) {
  key.column = kKeyColumn;
  value.column = kValueColumn;
  return engine.MakeLoop(RangeLoopSpec{.input = Shape::List(Shape::Kind::kArray, {key, value}),
                                       .call = RangeLoopSpec::Call::kObject});
}

Vector ObjectLists::Wrap(std::shared_ptr<RangeLoop> builder, Buffer<uint32_t> starts, Vector keys,
                         Vector values) {
  const auto lists = std::make_shared<ObjectLists>();
  Vector objects{.codes = Buffer<uint32_t>(starts.size() - 1), .script = lists};
  std::iota(objects.codes.begin(), objects.codes.end(), 1);
  lists->builder_ = std::move(builder);
  lists->entries_ = ColumnBatch(starts.back());
  lists->entries_.Set(kKeyColumn, std::move(keys));
  lists->entries_.Set(kValueColumn, std::move(values));
  lists->starts_ = std::move(starts);
  return objects;
}

ScriptArray& ObjectLists::Resolve() {
  if (!built_) built_ = builder_->Run(entries_, starts_).script;
  return *built_;
}

std::optional<Vector> ObjectLists::Sum(const Vector& objects, const Runs& runs) {
  auto* const lists = dynamic_cast<ObjectLists*>(objects.script.get());
  if (lists == nullptr || lists->built_) return std::nullopt;
  const Vector& keys = lists->entries_.Column(kKeyColumn);
  const Vector& values = lists->entries_.Column(kValueColumn);
  if (!values.codes.empty()) return std::nullopt;

  // Equal strings have equal codes.
  const Buffer<uint32_t> numbered =
      keys.codes.empty() ? ValueIndex(nullptr, nullptr).Encode(keys) : Buffer<uint32_t>();
  const Indexes ids = keys.codes.empty() ? numbered : keys.codes;
  // For each key, its sum within the run.
  thread_local Buffer<uint32_t> places;
  places.resize(std::max<size_t>({places.size(), numbered.size(), keys.code_limit()}), kNoRow);
  Buffer<uint32_t> starts = {0};
  Buffer<uint32_t> firsts;
  Buffer<double> sums;
  for (size_t run = 0; run < runs.groups.size(); ++run) {
    for (uint32_t i = runs.starts[run]; i < runs.starts[run + 1]; ++i) {
      const uint32_t object = objects.codes[runs.rows.empty() ? i : runs.rows[i]];
      for (uint32_t entry = lists->starts_[object - 1]; entry < lists->starts_[object]; ++entry) {
        uint32_t& place = places[ids[entry]];
        if (place != kNoRow) {
          sums[place] += values.numbers[entry];
          continue;
        }
        place = sums.size();
        firsts.push_back(entry);
        sums.push_back(values.numbers[entry]);
      }
    }
    for (const uint32_t entry : Indexes(firsts).subspan(starts.back())) places[ids[entry]] = kNoRow;
    starts.push_back(sums.size());
  }
  return Wrap(lists->builder_, std::move(starts), keys.Take(firsts), {.numbers = std::move(sums)});
}

}  // namespace quern
