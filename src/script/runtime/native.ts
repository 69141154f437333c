// What C++ lends to the runtime (bindings.cc). Scripts cannot reach it.

export type Callback = (...args: unknown[]) => unknown;

interface Native {
  /** Counts a log entry as left out, and returns false, if it is not wanted. */
  wantsLog(): boolean;
  log(text: string): void;
  /** The milliseconds of a real YYYY-MM-DD date. */
  parseDate(text: string): number | undefined;
  /** Throws if the expression has a mistake. */
  checkSelector(text: string, scope: "event" | "profile" | "join"): void;
  /** The ways to read a path, in the order in which to try them. */
  pathReadings(path: readonly string[]): string[][];
  applyMapper(kind: string, numbers: readonly number[], value: unknown): unknown;
  /** A structured clone. */
  clone<T>(value: T): T;
  /** Reports that the script read a stored property that it was not given. */
  missed(name: string): void;
  loadUnderscore(): object;
  /** One of Extensions::functions, in exec/extension.h. */
  call(name: string, argument: unknown): unknown;
  /** One of the functions of a twin's `columns`. Only its factory may ask. */
  compileReader(request: { kind: string; path: unknown; text?: unknown; strict?: unknown }): Callback;
}

// The bundle is the body of a function that has this parameter.
declare const host: Native;
export const native = host;

/** The plan's callbacks, by slot. */
export const callbacks: Callback[] = [];

export function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null;
}

export function isArray(value: unknown): value is unknown[] {
  return Array.isArray(value);
}

/** Like an assignment, but also for "__proto__" and names that a prototype intercepts. */
export function define(object: object, name: string, value: unknown, enumerable = true): void {
  Object.defineProperty(object, name, { value, enumerable, writable: true, configurable: true });
}

/** Defines a property whose value is made when it is first read. */
export function defineLazily(object: object, name: string, make: () => unknown): void {
  Object.defineProperty(object, name, {
    get: () => {
      const value = make();
      define(object, name, value);
      return value;
    },
    set: (value: unknown) => {
      define(object, name, value);
    },
    enumerable: true,
    configurable: true,
  });
}
