#include "behavior/analyses.h"
#include "behavior/flow_labels.h"
#include "behavior/options.h"
#include "behavior/summary.h"

namespace quern {
namespace {

struct FlowStep {
  LargestCounts events;
  double users = 0;
  double dropped = 0;
};

}  // namespace

void BuildPathSummary(Context& context, const Step& /*step*/, StageBuilder& builder) {
  PipelineBuilder& pipeline = builder.pipeline();
  pipeline.Bind({}, PipelineBuilder::Elements::kUsed, Usage::Whole());
  const Shape path = context.NewColumn(kObjects | kVaried);
  const auto drop_padding = [key = context.projector().Member(pipeline.shape(), "key"),
                             column = path.column](ColumnBatch& batch) {
    std::vector<Vector> parts;
    for (const Shape& part : key.children) parts.push_back(batch.Column(part.column));
    batch.Set(column, JoinPaths(parts));
  };
  const Shape users = context.projector().Member(pipeline.shape(), "value");
  pipeline.Add(drop_padding, Shape::Object({{"path", path}, {"users", users}}));
}

void BuildFlowStepSummary(Context& context, const Step& step, StageBuilder& builder) {
  const double top = LimitOf(step.options, "top");
  AddSummary(
      context, builder, {"step", "event", "users"},
      [top](const ReadGroups& read, const YieldRows& yield) {
        std::map<double, FlowStep> steps;
        read([&](const Value::Array& key, const Value::Array& value) {
          FlowStep& at = steps.try_emplace(key[0].number(), LargestCounts(top)).first->second;
          if (key[1].text() == "$drop_off") {
            at.dropped = value[0].number();
          } else {
            at.events.Add(key[1].text(), value[0].number());
            at.users += value[0].number();
          }
        });
        SummaryRows rows;
        for (auto& [number, at] : steps) {
          const auto add = [&](std::string_view event, double users) {
            if (users == 0) return;
            rows.push_back({Value::Number(number), Value::String(event), Value::Number(users)});
          };
          for (const auto& [users, event] : at.events.largest()) {
            add(event, users);
            at.users -= users;
          }
          add("$other", at.users);
          add("$drop_off", at.dropped);
        }
        yield(rows);
      });
}

}  // namespace quern
