import { json } from "@codemirror/lang-json";
import { EditorState } from "@codemirror/state";
import { lineNumbers } from "@codemirror/view";
import { signal } from "@preact/signals";
import { useMemo } from "preact/hooks";

import { Editor } from "../editor/editor";

const MOST_INDENTED_ROWS = 1000;
const LONGEST_LINE = 100;
const extensions = [json(), lineNumbers(), EditorState.readOnly.of(true)];

/** A row to a line, but for the long rows of a short result. */
export function toJson(rows: unknown[]): string {
  const lines = rows.map((row) => {
    const line = JSON.stringify(row);
    const indent = line.length > LONGEST_LINE && rows.length <= MOST_INDENTED_ROWS;
    return indent ? JSON.stringify(row, null, 2).replaceAll("\n", "\n  ") : line;
  });
  return rows.length > 0 ? `[\n  ${lines.join(",\n  ")}\n]` : "[]";
}

export function JsonView({ rows }: { rows: unknown[] }) {
  return (
    <Editor
      text={useMemo(() => signal(toJson(rows)), [rows])}
      label="Result as JSON"
      extensions={extensions}
    />
  );
}
