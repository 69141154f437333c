// Prints the seconds that a script's own callbacks take in plain Node, on objects that are already
// built. It follows the query up to its first built-in reducer, and leaves out selectors.
//
// usage: node own_time.mjs SCRIPT EVENTS.json PEOPLE.json
import { readFileSync } from "node:fs";
import { argv, hrtime, stdout } from "node:process";
import { runInThisContext } from "node:vm";
import _ from "underscore";

const [script, events, people] = argv.slice(2).map((path) => readFileSync(path, "utf8"));
const isFunction = (value) => typeof value === "function";
let nanoseconds = 0n;

function timed(work) {
  const start = hrtime.bigint();
  const result = work();
  nanoseconds += hrtime.bigint() - start;
  return result;
}

class Collection {
  constructor(items) {
    this.items = items;
  }

  filter(test) {
    return new Collection(timed(() => this.items.filter((item) => test(item))));
  }

  map(change) {
    return new Collection(timed(() => this.items.map((item) => change(item))));
  }

  flatten() {
    return new Collection(this.items.flat());
  }

  /** Keys that are not callbacks put everything in one group. */
  group(keys, keyOf, reducer, previous) {
    const parts = [keys]
      .flat()
      .filter(isFunction)
      .map((key) => this.map(key).items);
    if (!isFunction(reducer)) return new Collection([]);
    const groups = Map.groupBy(this.items, (item, i) =>
      String([keyOf(item), ...parts.map((part) => part[i])]),
    );
    return new Collection([...groups]).map(([key, items]) => ({
      key: [key],
      value: reducer(previous, items),
    }));
  }

  groupBy(keys, reducer) {
    return this.group(keys, () => "", reducer, []);
  }

  groupByUser(keys, reducer) {
    return this.group(reducer ? keys : [], (item) => item.distinct_id, reducer ?? keys, undefined);
  }

  reduce(reducer) {
    return this.groupBy([], reducer).map((row) => row.value);
  }

  sortAsc = () => this;
  sortDesc = () => this;
  applyGroupLimits = () => this;
}

function join(left, right, { type } = {}) {
  const [rows, profiles] = left.items[0].name ? [left, right] : [right, left];
  const users = new Map(profiles.items.map((user) => [user.distinct_id, user]));
  const joined = rows.items.map((event) => ({
    distinct_id: event.distinct_id,
    event,
    user: users.get(event.distinct_id),
  }));
  return new Collection(type === "inner" ? joined.filter((row) => row.user) : joined);
}

const builtIns = new Proxy(
  {},
  { get: (_target, name) => (name === "reducer" ? builtIns : () => ({})) },
);
Object.assign(globalThis, {
  _,
  join,
  mixpanel: builtIns,
  Events: () => new Collection(JSON.parse(events)),
  People: () => new Collection(JSON.parse(people)),
});
runInThisContext(`${script}\nmain();`);
stdout.write(`${Number(nanoseconds) / 1e9}\n`);
