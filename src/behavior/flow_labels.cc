#include "behavior/flow_labels.h"

#include <fnmatch.h>

#include <algorithm>

#include "base/json.h"
#include "exec/columns/kernels.h"

namespace quern {
namespace {

constexpr size_t kMostLabels = 1 << 16;

}  // namespace

FlowLabels::FlowLabels(const EventInput& input, const Value& options) : name_(input.name()) {
  const Value splits = options.Member("split");
  for (const Value& split : splits.items()) {
    const std::string event = split.Member("event").text();
    if (const auto entry = name_.dictionary->Find(event)) {
      splitters_.push_back({event, kFirstEntry + *entry, input.Values(split.Member("keys"))});
    }
  }
  const Value patterns = options.Member("patterns");
  for (const Value& pattern : patterns.items()) patterns_.push_back(pattern.text());
}

Vector FlowLabels::Label(ColumnBatch& batch) {
  if (!extras_ || codes_.size() > kMostLabels) {
    codes_.clear();
    extras_ = std::make_shared<Extras>();
    extras_->values = {Value::String("$more"), Value::String("$drop_off")};
  }
  const Vector& names = batch.Column(name_.column);
  Vector labels{names.codes, {}, name_.dictionary, extras_};
  for (Splitter& splitter : splitters_) {
    const Buffer<uint32_t> rows = FindCode(names.codes, splitter.name_code);
    if (rows.empty()) continue;
    ColumnBatch events = batch.Select(rows);
    const Buffer<uint32_t> values = splitter.values.Number(events);
    absl::flat_hash_map<uint32_t, uint32_t> known;
    for (size_t i = 0; i < rows.size(); ++i) {
      if (!splitter.values.Defined(values[i])) continue;
      const auto [entry, added] = known.try_emplace(values[i]);
      if (added) entry->second = Code(splitter.event, splitter.values.At(values[i]));
      labels.codes[rows[i]] = entry->second;
    }
  }
  return labels;
}

uint32_t FlowLabels::Code(const std::string& event, const Value& value) {
  const std::string text = value.is(Value::Kind::kString) ? value.text() : ToJson(value);
  const auto match = std::ranges::find_if(patterns_, [&](const std::string& pattern) {
    return fnmatch(pattern.c_str(), text.c_str(), 0) == 0;
  });
  const std::string label = event + ": " + (match == patterns_.end() ? text : *match);
  if (const auto entry = name_.dictionary->Find(label)) return kFirstEntry + *entry;
  const auto [entry, added] = codes_.try_emplace(label, code(Mark::kMore) + extras_->values.size());
  if (added) extras_->values.push_back(Value::String(label));
  return entry->second;
}

Vector JoinPaths(std::span<const Vector> parts) {
  std::vector<Value> paths(parts[0].size());
  for (size_t row = 0; row < paths.size(); ++row) {
    Value::Array labels;
    for (const Vector& part : parts) {
      if (part.code(row) != kNullCode) labels.push_back(part.At(row));
    }
    paths[row] = Value::MakeArray(std::move(labels));
  }
  return Vector::Of(std::move(paths));
}

}  // namespace quern
