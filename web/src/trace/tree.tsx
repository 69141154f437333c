import { useLayoutEffect, useRef } from "preact/hooks";

import { plural } from "../format";
import { seriesColour } from "../theme";
import { type CallNode, layOut, type Place } from "./tree_layout";

const WIDTH = 210;
const HEIGHT = 62;
const COLUMN = WIDTH + 44;
const ROW = HEIGHT + 8;

function edge(from: Place, to: Place): string {
  const [x1, y1] = [from.column * COLUMN + WIDTH, from.row * ROW + HEIGHT / 2];
  const [x2, y2] = [to.column * COLUMN - 7, to.row * ROW + HEIGHT / 2];
  const middle = (x1 + x2) / 2;
  return `M${x1},${y1} C${middle},${y1} ${middle},${y2} ${x2},${y2} h6 m-5,-4 l5,4 l-5,4`;
}

function given({ call }: CallNode, byUser: boolean): string {
  const results = call.accumulators.length + call.accumulators_left_out;
  if (byUser) return `${results ? "a" : "no"} state, ${plural(call.items, "event")}`;
  return `${results} previous, ${plural(call.items, "item")}`;
}

interface Props {
  byUser: boolean;
  selected: CallNode;
  onSelect: (node: CallNode) => void;
}

export function Tree({ byUser, selected, onSelect }: Props) {
  const canvas = useRef<HTMLDivElement>(null);
  const places = layOut(selected);
  const drawn = [...places].sort(([a], [b]) => a.number - b.number);
  const width = Math.max(...drawn.map(([, { column }]) => column)) * COLUMN + WIDTH;
  const height = Math.max(...drawn.map(([, { row }]) => row)) * ROW + HEIGHT;
  useLayoutEffect(() => {
    canvas
      .current!.querySelector("[aria-pressed=true]")!
      .scrollIntoView({ block: "nearest", inline: "nearest" });
  }, [selected]);

  function onKeyDown(event: KeyboardEvent) {
    const siblings = selected.parent?.inputs ?? [];
    const at = siblings.indexOf(selected);
    const next = {
      ArrowLeft: selected.inputs[0],
      ArrowRight: selected.parent,
      ArrowUp: siblings[at - 1],
      ArrowDown: siblings[at + 1],
    }[event.key];
    if (!next) return;
    event.preventDefault();
    canvas.current!.querySelector<HTMLElement>(`#call-${next.number}`)!.focus();
    onSelect(next);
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
        {drawn.map(
          ([node, place]) =>
            node.parent && (
              <path
                d={edge(place, places.get(node.parent)!)}
                class={node === selected || node.parent === selected ? "lit" : ""}
              />
            ),
        )}
      </svg>
      {drawn.map(([node, { column, row }]) => (
        <button
          key={node.number}
          id={`call-${node.number}`}
          aria-pressed={node === selected}
          aria-expanded={node.inputs.length > 0 ? places.has(node.inputs[0]) : undefined}
          tabIndex={node === selected ? 0 : -1}
          style={{
            left: `${column * COLUMN}px`,
            top: `${row * ROW}px`,
            width: `${WIDTH}px`,
            height: `${HEIGHT}px`,
          }}
          onClick={() => onSelect(node)}
        >
          <span class="row">
            <strong>Call {node.number}</strong>
            <span class="spacer" />
            <span class="worker" style={{ "--colour": seriesColour(node.call.worker - 1) }}>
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
