// flatMap, mapBatch and limit.

import { append, type Extension } from "./extension";
import { type Callback } from "./native";
import { Operator, toFunction, type Work } from "./operator";
import { Options } from "./options";
import { toLimit } from "./reducers";

const USUAL_BATCH = 1000;
const MAX_BATCH = 100_000_000;

class FlatMap extends Operator {
  protected begin(): undefined {
    return undefined;
  }

  protected override add(elements: unknown[]): Work {
    return this.spread(elements, "the function of flatMap");
  }
}

class MapBatch extends Operator {
  private held: unknown[] = [];

  constructor(
    callback: Callback,
    private readonly size: number,
  ) {
    super(callback);
  }

  protected begin(): undefined {
    this.held = [];
  }

  protected override *add(elements: unknown[]): Work {
    for (const element of elements) {
      if (this.held.push(element) === this.size) yield* this.end();
    }
  }

  protected override *end(): Work {
    const batch = this.held;
    this.held = [];
    if (batch.length > 0) yield* this.spread([batch], "the function of mapBatch");
  }
}

export const steps: Extension = {
  methods: {
    flatMap(plan, mapper) {
      const callback = toFunction(mapper, "flatMap");
      const accessor = { kind: "callback", callback } as const;
      return append(plan, { kind: "flatMap", accessor, operator: new FlatMap(callback) });
    },

    mapBatch(plan, mapper, given) {
      const callback = toFunction(mapper, "mapBatch");
      const size = new Options(given, ["size"], "mapBatch").count("size", USUAL_BATCH, 1, MAX_BATCH);
      const accessor = { kind: "callback", callback } as const;
      return append(plan, { kind: "mapBatch", accessor, operator: new MapBatch(callback, size) });
    },

    limit(plan, rows) {
      const count = toLimit(rows, "limit");
      return count > Number.MAX_SAFE_INTEGER ? plan : append(plan, { kind: "limit", count });
    },
  },
};
