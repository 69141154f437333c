// Notices a script that has replaced built-ins, about which the optimiser assumes things.

/** An object, one of its keys, and the value or getter that was there. */
type Watched = [object, PropertyKey, unknown];

const GLOBALS =
  "Object Array String Number Boolean Date RegExp Function Math JSON Map Set parseInt parseFloat " +
  "isNaN isFinite encodeURIComponent decodeURIComponent encodeURI decodeURI escape unescape";

const watched: Watched[] = [];
let objectMethods = 0;

function current(object: object, key: PropertyKey): unknown {
  const found: { value?: unknown; get?: unknown } | undefined = Object.getOwnPropertyDescriptor(
    object,
    key,
  );
  return found?.get ?? found?.value;
}

export function watch(object: object, keys: PropertyKey[] = Reflect.ownKeys(object)): void {
  for (const key of keys) {
    const value = current(object, key);
    if (typeof value === "function" || object === globalThis) watched.push([object, key, value]);
  }
}

export function watchBuiltins(): void {
  watch(globalThis, GLOBALS.split(" "));
  for (const type of [Object, Array, String, Number, Date, RegExp, Function, Map, Set]) {
    if (type !== RegExp) watch(type);
    watch(type.prototype as object);
  }
  watch(Math);
  watch(JSON);
  objectMethods = Reflect.ownKeys(Object.prototype).length;
}

export function builtinsState(): "intact" | "replaced" | "inherited" {
  // Every record inherits an addition to Object.prototype, so no field can be assumed absent.
  if (Reflect.ownKeys(Object.prototype).length !== objectMethods) return "inherited";
  const intact = watched.every((entry) => current(entry[0], entry[1]) === entry[2]);
  return intact ? "intact" : "replaced";
}
