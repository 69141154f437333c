import type { Call } from "../protocol";

/** A call's place in the diagram. Results flow from left to right, into the root. */
export interface Placed {
  call: Call;
  /** From 1, in an order in which the calls could have been made. */
  number: number;
  column: number;
  row: number;
  inputs: Placed[];
  parent?: Placed;
}

/** How far below its first input a call may be, so that the root of a tall tree stays in view. */
const MOST_DROP = 1.5;

/** Every call of the tree, each after its inputs. */
export function layOut(root: Call): Placed[] {
  const placed: Placed[] = [];
  let leaves = 0;
  function place(call: Call): Placed {
    const inputs = call.accumulators.map(place);
    const first = inputs[0]?.row ?? leaves++;
    const row = first + Math.min(MOST_DROP, ((inputs.at(-1)?.row ?? first) - first) / 2);
    const node = { call, number: placed.length + 1, column: 0, row, inputs };
    node.column = Math.max(-1, ...inputs.map(({ column }) => column)) + 1;
    for (const input of inputs) input.parent = node;
    placed.push(node);
    return node;
  }
  place(root);
  // Each call stands just before the one that takes its result, so that no edge crosses a call.
  for (const node of placed.toReversed()) if (node.parent) node.column = node.parent.column - 1;
  return placed;
}
