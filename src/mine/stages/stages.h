// The block stages of a mining step, in the order in which they run. Those marked "one task" see
// the whole of the stage before, and mostly decide which task gets which block next.
#pragma once

#include "mine/job.h"

namespace quern::mining {

using StageFunction = void(Job& job, const TaskInput& task, BlockSink& out);

// For order lines, whose pages hold parts of baskets: these bring each basket's parts together.
StageFunction PlanOrders;  // One task.
StageFunction SpreadOrders;
StageFunction JoinOrders;

// One task, for an evaluation: takes the latest baskets out of the pages.
StageFunction HoldOut;

// One task: pages to the catalog, and each page with its items' ranks.
StageFunction RankItems;

// The two methods. Each maps pages to rows, and reduces rows to findings.
StageFunction ProjectBaskets;
StageFunction GrowPatterns;
StageFunction EmitCombinations;
StageFunction SumCombinations;

// If Options::derived(): these bring each itemset to its subsets, and make findings of them.
StageFunction PlanSubsets;  // One task.
StageFunction SpreadItemsets;
StageFunction DeriveFromSubsets;

// One task: checks the number of findings, ranks them if they are few, and shares them out.
StageFunction CollectFindings;

// Findings to the lines of the result.
StageFunction WriteResult;

}  // namespace quern::mining
