// What a script's main() asks for, as plain data: one source, then steps.
#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <vector>

#include "base/value.h"

namespace quern {

// A function that the script passed to a collection. Each use has a slot of its own.
struct Callback {
  // The byte offset in the script at which V8 says that the function starts: its parameter list,
  // or the start of an arrow function. Unset for one that is not in the script's text, such as a
  // bound function, one of Underscore's, or one from eval.
  std::optional<uint32_t> position;
  uint32_t line = 0;  // From 1, or 0 without a position.
};

// Turns an element into a key part, a sort key, a reducer's input, or the result of filter or map.
struct Accessor {
  enum class Kind : uint8_t {
    // A missing step gives undefined. If the steps after `properties` find nothing, they are tried
    // again joined by dots, as one name.
    kPath,
    kCallback,
    // The mappers, each over inputs[0].
    kBoundaryBucket,
    kSizeBucket,
    kToNumber,
    kToString,
    kToBoolean,
    kSlice,
    kMultipleKeys,
  };
  Kind kind = Kind::kPath;
  std::vector<std::string> path;  // Empty for the element itself.
  uint32_t callback = 0;
  std::vector<Accessor> inputs;
  // kBoundaryBucket: the ascending boundaries. kSizeBucket: size and offset. kSlice: start, and
  // the limit or infinity.
  std::vector<double> numbers;
};

struct GroupLimits {
  std::vector<double> parts;
  double total = std::numeric_limits<double>::infinity();
};

struct Reducer {
  enum class Kind : uint8_t {
    kCount,
    kNull,
    // These read a number through `input`. A count that accounts for sampling is a kSampledCount
    // of the sampling factor.
    kSampledCount,
    kSum,
    kAverage,
    kMin,
    kMax,
    kSummary,
    kPercentile,
    kPercentiles,
    // These read any value through `input`.
    kUnique,
    kCollect,
    // These yield one of their elements, chosen through `input` by the last two.
    kAny,
    kMinBy,
    kMaxBy,
    // These yield an array of their elements, chosen by `value`, and also by `key` for the last.
    kTop,
    kGroupLimits,
    // object_merge, which Quern's runtime supplies as a merging reducer in `callback`.
    kObjectMerge,
    // function(state, items) under groupByUser, and function(accumulators, items) elsewhere.
    kCustom,
  };
  Kind kind = Kind::kCount;
  Accessor input;
  std::vector<double> percentiles;
  GroupLimits limits;  // kTop has only a total.
  uint32_t callback = 0;
};

// The method applyGroupLimits is a kReduce by kGroupLimits and a kFlatten.
struct Step {
  enum class Kind : uint8_t {
    kFilter,
    kMap,
    kFlatten,
    kFlatMap,
    kMapBatch,
    kLimit,
    kSortAscending,
    kSortDescending,
    kReduce,
    kGroupBy,
    kGroupByUser,  // Follows only the source and filters.
    kMapReduce,
    kExtension,  // See exec/extension.h.
  };
  Kind kind = Kind::kFilter;
  Accessor accessor;  // Of a filter, a sort or any kind of map.
  // Those of a kMapReduce are the script's functions for sorting values and for partitions.
  std::vector<Accessor> keys;
  std::vector<Reducer> reducers;  // For kMapReduce, the reducer if there is one.
  bool reducer_list = false;      // Whether the value is an array with an item for each reducer.
  bool by_user = false;           // Whether it needs batches of whole users.

  // For kFlatMap, kMapBatch and kMapReduce: its ScriptOperator. The reducer's is the next.
  uint32_t script_operator = 0;
  double count = 0;  // The limit, or the number of partitions.
  // For kMapReduce.
  std::optional<Reducer> combiner;
  bool sorts_values = false;  // By the first of `keys`.
  Accessor partition;         // Of a {key, value}.

  std::string name;  // Of a kExtension.
  Value options;
};

// One entry of event_selectors, user_selectors or a join's selectors.
struct SelectorEntry {
  std::optional<std::string> event;
  std::string expression;
  std::optional<std::string> label;
};

struct Source {
  enum class Kind : uint8_t { kEvents, kPeople, kJoin, kReader, kExtension };
  Kind kind = Kind::kEvents;
  // from <= shifted time < to.
  int64_t from = std::numeric_limits<int64_t>::min();
  int64_t to = std::numeric_limits<int64_t>::max();
  std::vector<SelectorEntry> event_selectors;
  std::vector<SelectorEntry> user_selectors;
  std::vector<SelectorEntry> join_selectors;
  // Whether a join keeps events that have no profile, and profiles that have no event.
  bool lone_events = true;
  bool lone_profiles = true;

  uint32_t script_operator = 0;  // For kReader.
  uint32_t splits = 0;

  std::string name;  // Of a kReader or a kExtension.
  Value options;

  bool stored() const { return kind <= Kind::kJoin; }
};

struct Plan {
  Source source;
  std::vector<Step> steps;
  std::vector<Callback> callbacks;
};

}  // namespace quern
