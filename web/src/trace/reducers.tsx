import { Network } from "lucide-preact";
import { useState } from "preact/hooks";

import { LineLink } from "../editor/script_editor";
import { number, plural } from "../format";
import type { Call, Trace, TracedReducer } from "../protocol";
import { Code } from "../ui/code";
import { Picker, Placeholder } from "../ui/controls";
import { Tree } from "./tree";
import { type CallNode, numberCalls } from "./tree_layout";

const More = ({ count }: { count: number }) =>
  count > 0 ? <p class="muted">and {number(count)} more</p> : null;

function Arguments({
  node,
  byUser,
  onSelect,
}: {
  node: CallNode;
  byUser: boolean;
  onSelect: (node: CallNode) => void;
}) {
  const { call, inputs, parent } = node;
  const link = (other: CallNode) => (
    <button
      class="link"
      onClick={({ currentTarget }) => {
        // The link may be about to go, and the focus must not go with it.
        currentTarget.closest("section")!.focus();
        onSelect(other);
      }}
    >
      call {other.number}
    </button>
  );
  const results = inputs.length + call.accumulators_left_out;
  return (
    <section class="call scroll" aria-label="The selected call" tabIndex={0}>
      <header class="row">
        <h2>Call {node.number}</h2>
        <span class="muted">
          stage {call.stage}, task {call.task}, worker {call.worker}
        </span>
      </header>
      <h3>
        <code>{byUser ? "state" : "previous"}</code>{" "}
        {results > 0
          ? `has the ${results === 1 ? "result" : "results"} of ${plural(results, "call")}`
          : byUser
            ? "is undefined"
            : "is empty"}
      </h3>
      <div class="values">
        {inputs.map((input) => (
          <div class="input">
            <Code text={input.call.result} />
            {link(input)}
          </div>
        ))}
        <More count={call.accumulators_left_out} />
      </div>
      <h3>
        <code>{byUser ? "events" : "items"}</code>{" "}
        {call.items > 0 ? `has ${plural(call.items, "element")}` : "is empty"}
      </h3>
      <div class="values">
        {call.sample_items.map((text) => (
          <Code text={text} />
        ))}
        <More count={call.items - call.sample_items.length} />
      </div>
      <h3>
        <code>return</code> {parent ? <>goes to {link(parent)}</> : "is the group's value"}
      </h3>
      <div class="values">
        <Code text={call.result} />
      </div>
    </section>
  );
}

function Group({ root, byUser }: { root: Call; byUser: boolean }) {
  const [selected, select] = useState(() => numberCalls(root));
  return (
    <div class="reducer">
      <div class="scroll diagram">
        <Tree byUser={byUser} selected={selected} onSelect={select} />
      </div>
      <Arguments node={selected} byUser={byUser} onSelect={select} />
    </div>
  );
}

export function Reducers({ trace: { reducers, steps } }: { trace: Trace }) {
  const [[which, group], choose] = useState([0, 0]);
  if (reducers.length === 0) {
    return (
      <Placeholder Icon={Network} title="No custom reducer was called">
        <p>
          When <code>reduce</code>, <code>groupBy</code> or <code>groupByUser</code> is given a
          function of yours, its calls are drawn here.
        </p>
      </Placeholder>
    );
  }
  const { groups, groups_left_out, by_user, line } = reducers[which];
  const title = ({ step }: TracedReducer, index: number) => `${index + 1}. ${steps[step].label}`;
  return (
    <>
      <div class="row options">
        <Picker
          label="Reducer"
          options={reducers.map(title)}
          value={which}
          onChange={(index) => choose([index, 0])}
        />
        <Picker
          label="Group"
          options={groups.map(({ key }) => key)}
          value={group}
          onChange={(index) => choose([which, index])}
        />
        {groups_left_out > 0 && (
          <span class="muted">
            {plural(groups_left_out, "more group was", "more groups were")} not traced
          </span>
        )}
        <LineLink line={line} />
      </div>
      {groups[group] && (
        <Group key={`${which} ${group}`} root={groups[group].call} byUser={by_user} />
      )}
    </>
  );
}
