// Sees rows of any shape as a table: objects are spread, and so are a group's key and value.

export interface Column {
  name: string;
  /** Whether it is a part of a group's key. */
  isKey: boolean;
  /** What all its values are, nulls aside. A time is a number of milliseconds, and a date is text. */
  kind: "number" | "time" | "date" | "other";
  read(row: unknown): unknown;
}

/** The values that were met at one path. */
class Field {
  children = new Map<string | number, Field>();
  kinds = new Set<Column["kind"]>();
  hasNull = false;
}

export const MOST_COLUMNS = 200;
const DEEPEST = 4;
const LONGEST_SPREAD_ARRAY = 12;
const DATE = /^\d{4}-\d\d(-\d\d(T\d\d:\d\d(:\d\d(\.\d+)?)?Z?)?)?$/;
const TIME_NAME =
  /^key|(^|[._])(time|timestamp|start|end|seen|at|date|hour|day|week|month|cohort)$/i;

export const isRecord = (value: unknown): value is Record<string, unknown> =>
  typeof value === "object" && value !== null && !Array.isArray(value);

function kindOf(value: unknown): Column["kind"] {
  // From 1990 to 2100.
  if (typeof value === "number")
    return Number.isInteger(value) && value > 6.3e11 && value < 4.2e12 ? "time" : "number";
  return typeof value === "string" && DATE.test(value) ? "date" : "other";
}

function survey(rows: unknown[]): Field {
  let fields = 0;
  function visitChild(
    parent: Field,
    name: string | number,
    value: unknown,
    depth: number,
    spread: boolean,
  ) {
    if (!parent.children.has(name) && fields++ < 5 * MOST_COLUMNS)
      parent.children.set(name, new Field());
    const child = parent.children.get(name);
    if (child) visit(child, value, depth + 1, spread);
  }
  function visit(field: Field, value: unknown, depth: number, spread: boolean) {
    if (value === null) {
      field.hasNull = true;
    } else if (isRecord(value) && depth < DEEPEST) {
      const isGroup = depth === 0 && Array.isArray(value.key);
      for (const name in value)
        visitChild(
          field,
          name,
          value[name],
          depth,
          isGroup && (name === "key" || (name === "value" && tuples)),
        );
    } else if (spread && Array.isArray(value) && value.length <= LONGEST_SPREAD_ARRAY) {
      value.forEach((item, index) => visitChild(field, index, item, depth, false));
    } else {
      field.kinds.add(kindOf(value));
    }
  }
  // A list of reducers gives arrays of one length. Other arrays are lists, and stay in one cell.
  const lengthOf = (row: unknown) =>
    isRecord(row) && Array.isArray(row.value) ? row.value.length : 0;
  const tuples = rows.every((row) => lengthOf(row) === lengthOf(rows[0]));
  const root = new Field();
  for (const row of rows) visit(root, row, 0, true);
  return root;
}

function columnsOf(field: Field, path: (string | number)[], only: boolean): Column[] {
  const inner = [...field.children].flatMap(([name, child]) =>
    columnsOf(child, [...path, name], field.children.size === 1),
  );
  if (field.kinds.size === 0 && (inner.length > 0 || !(field.hasNull || path.length === 0)))
    return inner;
  const name = (only && path.at(-1) === 0 ? path.slice(0, -1) : path).join(".") || "value";
  const kinds = new Set(
    [...field.kinds].map((kind) =>
      kind === "time" && (field.kinds.size > 1 || !TIME_NAME.test(name)) ? "number" : kind,
    ),
  );
  function read(row: unknown) {
    for (const part of path) {
      const holds =
        typeof part === "number" ? Array.isArray(row) : isRecord(row) && Object.hasOwn(row, part);
      row = holds ? (row as Record<string, unknown>)[part] : undefined;
    }
    // An object that is spread is in the columns after this one.
    return inner.length > 0 && isRecord(row) ? undefined : row;
  }
  return [
    { name, isKey: path[0] === "key", kind: kinds.size === 1 ? [...kinds][0] : "other", read },
    ...inner,
  ];
}

export const findColumns = (rows: unknown[]) => columnsOf(survey(rows), [], false);
