import { ArrowDown, ArrowUp } from "lucide-preact";
import { useMemo, useRef, useState } from "preact/hooks";

import { number } from "../format";
import { useSize } from "../ui/hooks";
import { cellText, sortRows } from "./cells";
import { type Column, MOST_COLUMNS } from "./columns";

const ROW_HEIGHT = 28;
const SPARE_ROWS = 12;
const WIDTH_SAMPLES = 200;

function widthOf(rows: unknown[], column: Column): number {
  let longest = column.name.length + 2;
  for (let at = 0; at < rows.length; at += Math.ceil(rows.length / WIDTH_SAMPLES)) {
    longest = Math.max(longest, cellText(column.read(rows[at]), column).length);
  }
  return Math.min(560, Math.max(72, 26 + Math.ceil(longest * 8.2)));
}

function Cell({ value, column }: { value: unknown; column: Column }) {
  const style = value === null ? "muted" : "";
  const exact = typeof value === "object" ? JSON.stringify(value) : String(value ?? "");
  return (
    <td class={column.kind === "number" ? `numeric ${style}` : style} title={exact.slice(0, 2000)}>
      {cellText(value, column)}
    </td>
  );
}

/** Only the rows in view are in the page, so its cost does not depend on their number. */
export function Table({ rows, columns: all }: { rows: unknown[]; columns: Column[] }) {
  const viewport = useRef<HTMLDivElement>(null);
  const { height } = useSize(viewport);
  const [topRow, setTopRow] = useState(0);
  const [order, setOrder] = useState<{ column: Column; descending: boolean } | null>(null);
  const columns = all.slice(0, MOST_COLUMNS);
  const widths = useMemo(
    () => [28 + 9 * number(rows.length).length, ...columns.map((column) => widthOf(rows, column))],
    [rows],
  );
  const sorted = useMemo(
    () => (order ? sortRows(rows, order.column, order.descending) : rows),
    [rows, order],
  );
  const first = Math.max(0, topRow - SPARE_ROWS);
  const end = Math.min(rows.length, topRow + Math.ceil(height / ROW_HEIGHT) + SPARE_ROWS);

  function sortBy(column: Column) {
    setOrder(
      order?.column !== column
        ? { column, descending: false }
        : order.descending
          ? null
          : { column, descending: true },
    );
    viewport.current!.scrollTop = 0;
  }
  function heading(column: Column) {
    const direction =
      order?.column !== column ? undefined : order.descending ? "descending" : "ascending";
    return (
      <th class={column.kind === "number" ? "numeric" : ""} aria-sort={direction}>
        <button onClick={() => sortBy(column)}>
          <span class="clipped">{column.name}</span>
          {direction && (order!.descending ? <ArrowDown /> : <ArrowUp />)}
        </button>
      </th>
    );
  }
  const gap = (count: number) => (
    <tbody aria-hidden="true">
      <tr style={{ height: `${count * ROW_HEIGHT}px` }} />
    </tbody>
  );

  return (
    <>
      {all.length > columns.length && (
        <p class="notice">
          These are the first {MOST_COLUMNS} columns. The JSON and a download have them all.
        </p>
      )}
      <div
        class="scroll grid"
        ref={viewport}
        tabIndex={0}
        role="group"
        aria-label="Rows"
        onScroll={(event) => setTopRow(Math.floor(event.currentTarget.scrollTop / ROW_HEIGHT))}
      >
        <table
          aria-rowcount={rows.length + 1}
          style={{ "--row": `${ROW_HEIGHT}px`, minWidth: `${widths.reduce((a, b) => a + b)}px` }}
        >
          <colgroup>
            {widths.map((width) => (
              <col style={{ width: `${width}px` }} />
            ))}
            <col />
          </colgroup>
          <thead>
            <tr aria-rowindex={1}>
              <td />
              {columns.map(heading)}
              <td aria-hidden="true" />
            </tr>
          </thead>
          {gap(first)}
          <tbody>
            {sorted.slice(first, end).map((row, index) => (
              <tr key={first + index} aria-rowindex={first + index + 2}>
                <th scope="row" class="numeric">
                  {number(first + index + 1)}
                </th>
                {columns.map((column) => (
                  <Cell value={column.read(row)} column={column} />
                ))}
                <td aria-hidden="true" />
              </tr>
            ))}
          </tbody>
          {gap(rows.length - end)}
        </table>
      </div>
    </>
  );
}
