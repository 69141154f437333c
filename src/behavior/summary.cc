#include "behavior/summary.h"

#include <absl/strings/str_split.h>

#include <algorithm>
#include <optional>
#include <span>

#include "base/json.h"
#include "behavior/options.h"
#include "exec/stages/result_output.h"

namespace quern {
namespace {

constexpr size_t kRowsPerBatch = 8192;

void VisitGroups(std::span<const Block> blocks, const VisitGroup& visit) {
  std::string buffer;
  for (const Block& block : blocks) {
    for (const std::string_view line :
         absl::StrSplit(ReadBlock(block, buffer), '\n', absl::SkipEmpty())) {
      const Value group = ParseJson(line);
      visit(group.Member("key").items(), group.Member("value").items());
    }
  }
}

class SummaryInput : public StageInput {
 public:
  SummaryInput(Shape shape, Summarize summarize)
      : shape_(std::move(shape)), summarize_(std::move(summarize)) {}

  Shape shape() const override { return shape_; }

  uint64_t Read(const TaskInput& task, const TakeBatch& take) override {
    uint64_t count = 0;
    bool wanted = true;
    summarize_([&](const VisitGroup& visit) { VisitGroups(task.blocks, visit); },
               [&](std::span<const Value::Array> rows) {
                 count += rows.size();
                 while (wanted && !rows.empty()) {
                   const size_t size = std::min(kRowsPerBatch, rows.size());
                   wanted = take(ToBatch(rows.first(size)));
                   rows = rows.subspan(size);
                 }
               });
    return count;
  }

 private:
  ColumnBatch ToBatch(std::span<const Value::Array> rows) const {
    ColumnBatch batch(rows.size());
    for (size_t field = 0; field < shape_.children.size(); ++field) {
      std::vector<Value> values(rows.size());
      for (size_t row = 0; row < rows.size(); ++row) values[row] = rows[row][field];
      batch.Set(shape_.children[field].column, Vector::Of(std::move(values)));
    }
    return batch;
  }

  const Shape shape_;
  const Summarize summarize_;
};

void AddToCell(const Value::Array& value, Value::Array& cell) {
  if (cell.empty()) {
    cell = value;
    return;
  }
  for (size_t i = 0; i < cell.size(); ++i) {
    const bool sums = cell[i].is(Value::Kind::kNumber) && value[i].is(Value::Kind::kNumber);
    cell[i] = sums ? Value::Number(cell[i].number() + value[i].number()) : Value::Null();
  }
}

std::vector<std::string> LargestSegments(const ReadGroups& read, double top, double entry) {
  LargestCounts sizes(top);
  std::optional<std::string> segment;
  double size = 0;
  read([&](const Value::Array& key, const Value::Array& value) {
    if (segment && *segment != key[0].text()) sizes.Add(*segment, std::exchange(size, 0));
    segment = key[0].text();
    size += key.back().number() == entry ? value[0].number() : 0;
  });
  if (segment) sizes.Add(*segment, size);
  std::vector<std::string> segments;
  for (const auto& counted : sizes.largest()) segments.push_back(counted.second);
  return segments;
}

}  // namespace

void AddSummary(Context& context, StageBuilder& builder, const std::vector<std::string>& fields,
                Summarize summarize) {
  builder.pipeline().Bind({}, PipelineBuilder::Elements::kUsed, Usage::Whole());
  builder.EndStage(MakeResultOutput(context, builder.pipeline().shape(), std::nullopt));
  std::vector<std::pair<std::string, Shape>> columns;
  columns.reserve(fields.size());
  for (const std::string& field : fields) columns.emplace_back(field, context.NewColumn(kAnything));
  builder.StartStage("summary", std::make_shared<SummaryInput>(Shape::Object(std::move(columns)),
                                                               std::move(summarize)));
}

void AddSegmentSummary(Context& context, StageBuilder& builder, const Value& options, double entry,
                       std::vector<std::string> fields,
                       std::function<SummaryRows(const SegmentCells&)> lay_out) {
  const bool segmented = !options.Member("breakdown").items().empty();
  const bool dated = options.Member("dated").boolean();
  const double top = LimitOf(options, "top");
  if (segmented) fields.insert(fields.begin(), "segment");
  AddSummary(context, builder, fields,
             [=, lay_out = std::move(lay_out)](const ReadGroups& read, const YieldRows& yield) {
               const auto segments =
                   segmented ? LargestSegments(read, top, entry) : std::vector<std::string>();
               std::map<std::string, SegmentCells> kept;
               for (const std::string& segment : segments) kept.try_emplace(segment);
               SegmentCells rest;
               read([&](const Value::Array& key, const Value::Array& value) {
                 const auto found = segmented ? kept.find(key[0].text()) : kept.end();
                 SegmentCells& cells = found == kept.end() ? rest : found->second;
                 AddToCell(value,
                           cells[dated ? key[key.size() - 2].number() : 0][key.back().number()]);
               });
               if (!segmented) return yield(lay_out(rest));

               const auto add = [&](const Value& segment, const SegmentCells& cells) {
                 SummaryRows rows = lay_out(cells);
                 for (Value::Array& row : rows) row.insert(row.begin(), segment);
                 yield(rows);
               };
               for (const std::string& segment : segments) add(ParseJson(segment), kept[segment]);
               if (!rest.empty()) add(Value::String("$other"), rest);
             });
}

}  // namespace quern
