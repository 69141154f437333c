// The steps behind .funnel, .retention, .sessions and .flows, as docs/analyses.md defines them.
//
// An analysis first yields a row for each user behind each of its numbers. Unless those rows are
// what was asked for, an ordinary groupBy counts them, and a summary step lays the counts out.
#pragma once

#include "exec/extension.h"

namespace quern {

void BuildFunnel(Context& context, const Step& step, StageBuilder& builder);
void BuildFunnelSummary(Context& context, const Step& step, StageBuilder& builder);

void BuildRetention(Context& context, const Step& step, StageBuilder& builder);
void BuildRetentionSummary(Context& context, const Step& step, StageBuilder& builder);

void BuildSessions(Context& context, const Step& step, StageBuilder& builder);

void BuildFlows(Context& context, const Step& step, StageBuilder& builder);
void BuildPathSummary(Context& context, const Step& step, StageBuilder& builder);
void BuildFlowStepSummary(Context& context, const Step& step, StageBuilder& builder);

}  // namespace quern
