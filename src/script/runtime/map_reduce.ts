// The options of mapReduce, as the plan's data.

import { type Accessor, toAccessor } from "./accessors";
import { Emitter } from "./emitter";
import { append, type Extension, type Plan } from "./extension";
import { describe } from "./inspect";
import { KeyReducer } from "./key_reducer";
import type { Callback } from "./native";
import { toFunction } from "./operator";
import { Options } from "./options";
import { type ReducerData, toReducer } from "./reducers";

const OPTIONS = ["map", "combine", "reduce", "partitions", "partitionBy", "sortValuesBy"];
const MAX_PARTITIONS = 10_000;

/** FNV-1a over the UTF-16 units of the key's JSON, so that a key is in the same file in every run. */
function hashPartition(key: unknown, count: unknown): number {
  const text = JSON.stringify(key);
  let hash = 0x811c9dc5;
  for (let i = 0; i < text.length; i++) hash = Math.imul(hash ^ text.charCodeAt(i), 0x01000193);
  return (hash >>> 0) % (count as number);
}

function partitioner(choose: Callback, count: number): Accessor {
  const callback = (row: unknown): number => {
    const chosen = choose((row as { key: unknown }).key, count);
    if (!Number.isSafeInteger(chosen)) {
      throw new TypeError(`partitionBy must return a whole number, not ${describe(chosen)}`);
    }
    return (((chosen as number) % count) + count) % count;
  };
  return { kind: "callback", callback };
}

function functionOf(reducer: ReducerData | undefined): Callback | undefined {
  return reducer?.kind === "custom" ? reducer.callback : undefined;
}

/** Other tools take these forms, which here would silently give nothing. */
function refuseOtherStyles(options: Options, map: Callback): void {
  const yields = (value: unknown): boolean =>
    Object.prototype.toString.call(value) === "[object GeneratorFunction]";
  if (yields(map) || map.length === 1) {
    throw new TypeError("mapReduce's map takes (element, emit), and calls emit(key, value)");
  }
  if (yields(options.get("reduce")) || yields(options.get("combine"))) {
    throw new TypeError("mapReduce's reduce and combine return one value, and cannot yield");
  }
}

function isPlainSum(reducer: ReducerData | undefined): boolean {
  return reducer?.kind === "sum" && reducer.input?.kind === "path" && reducer.input.path.length === 0;
}

function addStep(plan: Plan, given: unknown): Plan {
  const options = new Options(given, OPTIONS, "mapReduce");
  const optional = <T>(name: string, convert: (value: unknown, owner: string) => T) =>
    options.has(name) ? convert(options.get(name), `mapReduce's ${name}`) : undefined;
  const map = toFunction(options.get("map"), "mapReduce's map");
  refuseOtherStyles(options, map);
  const combiner = optional("combine", toReducer);
  const reducer = optional("reduce", toReducer);
  const count = options.count("partitions", 1, 1, MAX_PARTITIONS);
  const choose = optional("partitionBy", toFunction);
  const order = optional("sortValuesBy", toAccessor);
  if (choose && !options.has("partitions")) {
    throw new TypeError("mapReduce's partitionBy needs a number of partitions");
  }
  if (combiner && !reducer) throw new TypeError("mapReduce's combine needs a reduce to finish with");

  // A built-in reducer combines by itself, and a count or an average of its own results is wrong.
  const repeated = combiner?.kind === reducer?.kind && combiner?.kind !== "custom";
  const reduce = functionOf(reducer);
  const step = {
    kind: "mapReduce",
    accessor: { kind: "callback", callback: map } as const,
    operator: new Emitter(map, functionOf(combiner), !order && isPlainSum(combiner ?? reducer)),
    reduce_operator: reduce && new KeyReducer(reduce),
    combiner: repeated ? undefined : combiner,
    reducers: [repeated ? combiner : reducer].filter((each) => each !== undefined),
    sorts_values: order !== undefined,
    keys: [...(order ? [order] : []), ...(choose ? [toAccessor(choose, "partitionBy")] : [])],
    count,
    partition: partitioner(choose ?? hashPartition, count),
  };
  return append(plan, step);
}

export const mapReduce: Extension = { methods: { mapReduce: addStep } };
