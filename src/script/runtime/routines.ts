// What compiled reducers need of V8. See exec/routines.
import { type Callback, isArray, isObject } from "./native";

declare const WebAssembly: {
  Module: new (bytes: ArrayBuffer) => object;
  Instance: new (module: object, imports: object) => { exports: object };
};

// Scripts do not get these.
const { Module, Instance } = WebAssembly;

export function instantiate(bytes: ArrayBuffer, host: Callback): object {
  const script = { remainder: (a: number, b: number) => a % b, host };
  return new Instance(new Module(bytes), { script }).exports;
}

function isPlain(value: unknown): boolean {
  return !isObject(value) && !["function", "bigint", "symbol"].includes(typeof value);
}

/** What `read` gives, unless it fails or one of those is other than plain values or a list of them. */
export function outerValues(read: Callback | undefined): unknown[] | undefined {
  try {
    const values = read?.() as unknown[];
    const isList = (value: unknown): boolean =>
      isArray(value) &&
      Object.getPrototypeOf(value) === Array.prototype &&
      Object.keys(value).length === value.length &&
      value.every(isPlain);
    return values.every((value) => isPlain(value) || isList(value)) ? values : undefined;
  } catch {
    return undefined;
  }
}
