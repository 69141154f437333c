import type { Call } from "../protocol";

export interface CallNode {
  call: Call;
  /** From 1, in an order in which the calls could have been made. */
  number: number;
  inputs: CallNode[];
  parent?: CallNode;
}

export function numberCalls(root: Call): CallNode {
  let calls = 0;
  function visit(call: Call): CallNode {
    const inputs = call.accumulators.map(visit);
    const node = { call, number: ++calls, inputs };
    for (const input of inputs) input.parent = node;
    return node;
  }
  return visit(root);
}

export interface Place {
  column: number;
  row: number;
}

/**
 * Places the calls that are drawn, with results flowing from left to right. A whole tree would not
 * fit, so only `selected` and the calls that its result passes through show their inputs.
 */
export function layOut(selected: CallNode): Map<CallNode, Place> {
  const path = [selected];
  while (path[0].parent) path.unshift(path[0].parent);
  const opened = path.filter(({ inputs }) => inputs.length > 0);
  const places = new Map([
    [path[0], { column: opened.length, row: Math.max(0, path[0].inputs.length - 1) / 2 }],
  ]);
  for (const node of opened) {
    const { column, row } = places.get(node)!;
    const top = Math.max(0, row - (node.inputs.length - 1) / 2);
    node.inputs.forEach((input, index) =>
      places.set(input, { column: column - 1, row: top + index }),
    );
  }
  return places;
}
