import { useLayoutEffect, useRef } from "preact/hooks";

import { plural } from "../format";
import type { Placed } from "./tree_layout";

const WIDTH = 264;
const HEIGHT = 68;
const COLUMN = WIDTH + 76;
const ROW = HEIGHT + 10;

function edge(from: Placed, to: Placed): string {
  const [x1, y1] = [from.column * COLUMN + WIDTH, from.row * ROW + HEIGHT / 2];
  const [x2, y2] = [to.column * COLUMN - 7, to.row * ROW + HEIGHT / 2];
  const middle = (x1 + x2) / 2;
  return `M${x1},${y1} C${middle},${y1} ${middle},${y2} ${x2},${y2} h6 m-5,-4 l5,4 l-5,4`;
}

function given({ call }: Placed, byUser: boolean): string {
  const results = call.accumulators.length + call.accumulators_left_out;
  if (byUser) return `${results ? "a" : "no"} state, ${plural(call.items, "event")}`;
  return `${results} previous, ${plural(call.items, "item")}`;
}

interface Props {
  calls: Placed[];
  byUser: boolean;
  selected: Placed;
  onSelect: (node: Placed) => void;
}

export function Tree({ calls, byUser, selected, onSelect }: Props) {
  const canvas = useRef<HTMLDivElement>(null);
  const width = calls.at(-1)!.column * COLUMN + WIDTH;
  const height = Math.max(...calls.map(({ row }) => row)) * ROW + HEIGHT;
  useLayoutEffect(() => {
    const button = canvas.current!.querySelector<HTMLElement>("[aria-pressed=true]")!;
    if (canvas.current!.contains(document.activeElement)) button.focus();
    button.scrollIntoView({ block: "nearest", inline: "nearest" });
  }, [selected]);

  function onKeyDown(event: KeyboardEvent) {
    if (!event.key.startsWith("Arrow")) return;
    event.preventDefault();
    const column = calls.filter((node) => node.column === selected.column);
    const at = column.indexOf(selected);
    const moves = {
      ArrowLeft: selected.inputs[0],
      ArrowRight: selected.parent,
      ArrowUp: column[at - 1],
      ArrowDown: column[at + 1],
    };
    onSelect(moves[event.key as keyof typeof moves] ?? selected);
  }

  return (
    <div
      class="tree"
      role="group"
      aria-label="Calls of the reducer"
      ref={canvas}
      style={{ width: `${width}px`, height: `${height}px` }}
      onKeyDown={onKeyDown}
    >
      <svg width={width} height={height} aria-hidden="true">
        {calls.map(
          (node) =>
            node.parent && (
              <path
                d={edge(node, node.parent)}
                class={node === selected || node.parent === selected ? "lit" : ""}
              />
            ),
        )}
      </svg>
      {calls.map((node) => (
        <button
          aria-pressed={node === selected}
          tabIndex={node === selected ? 0 : -1}
          style={{
            left: `${node.column * COLUMN}px`,
            top: `${node.row * ROW}px`,
            width: `${WIDTH}px`,
            height: `${HEIGHT}px`,
          }}
          onClick={() => onSelect(node)}
        >
          <span class="row">
            <strong>Call {node.number}</strong>
            <span class="spacer" />
            <span
              class="worker"
              style={{ "--colour": `var(--series-${((node.call.worker + 7) % 8) + 1})` }}
            >
              worker {node.call.worker}
            </span>
          </span>
          <span class="muted">{given(node, byUser)}</span>
          <code class="clipped">→ {node.call.result}</code>
        </button>
      ))}
    </div>
  );
}
