import { type Signal, signal } from "@preact/signals";

export const storageFull = signal(false);

/**
 * A signal that is kept in this browser. A `shared` one follows changes made in other tabs, so that
 * no tab writes an old list over a newer one.
 */
export function stored<T>(name: string, initial: T, { shared = false } = {}): Signal<T> {
  const key = `quern.${name}`;
  const read = (): T => JSON.parse(localStorage.getItem(key) ?? "null") ?? initial;
  const value = signal(read());
  value.subscribe((current) => {
    try {
      localStorage.setItem(key, JSON.stringify(current));
    } catch {
      storageFull.value = true;
    }
  });
  if (shared) addEventListener("storage", (event) => event.key === key && (value.value = read()));
  return value;
}
