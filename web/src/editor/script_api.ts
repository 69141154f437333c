// The script API, which the build derives from quern.d.ts.

export interface Member {
  name: string;
  doc: string;
  /** A function's parameters, in their brackets. */
  call?: string;
  /** An object's members, or a function's options. */
  members: Member[];
  /** The strings that an option may be. */
  words: string[];
}

declare const SCRIPT_API: Record<"globals" | "methods" | "fields", Member[]>;
export const { globals, methods, fields } = SCRIPT_API;

export const named = (members: Member[] | undefined, name: string) =>
  members?.find((member) => member.name === name);

/** The dotted name that `text` ends with, such as `mixpanel.reducer.sum`, or `.sum` after a call. */
const lastPath = (text: string) => text.match(/[\w$.]*$/)![0].split(".");

/** The global, or member of one, that `text` ends with. */
export function globalAtEnd(text: string): Member | undefined {
  const [first, ...rest] = lastPath(text);
  return rest.reduce((parent, name) => named(parent?.members, name), named(globals, first));
}

/** The same, or else the collection's method. */
export function memberAtEnd(text: string): Member | undefined {
  const path = lastPath(text);
  return globalAtEnd(text) ?? (path.length > 1 ? named(methods, path.at(-1)!) : undefined);
}
