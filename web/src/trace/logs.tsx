import { Terminal } from "lucide-preact";

import { plural } from "../format";
import type { RunReply } from "../protocol";
import { Placeholder } from "../ui/controls";

export function Logs({ reply: { logs, logs_left_out } }: { reply: RunReply }) {
  if (logs.length === 0) {
    return (
      <Placeholder Icon={Terminal} title="Nothing was logged">
        <p>
          Call <code>console.log</code> in <code>main</code> or in any callback.
        </p>
      </Placeholder>
    );
  }
  return (
    <div class="scroll" tabIndex={0}>
      <ol class="logs">
        {logs.map(({ text, stage, task }) => (
          <li>
            <span class="muted">{stage === null ? "main" : `stage ${stage}, task ${task}`}</span>
            <pre>{text}</pre>
          </li>
        ))}
      </ol>
      {logs_left_out > 0 && (
        <p class="notice">{plural(logs_left_out, "more line was", "more lines were")} left out.</p>
      )}
    </div>
  );
}
