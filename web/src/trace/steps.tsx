import { LineLink } from "../editor/script_editor";
import { number, plural } from "../format";
import type { Trace } from "../protocol";
import { Code } from "../ui/code";

export function Steps({ trace }: { trace: Trace }) {
  return (
    <div class="scroll padded" tabIndex={0}>
      <ol class="steps">
        {trace.steps.map(({ label, line, rows_in, rows_out, samples }) => (
          <li>
            <header>
              <h2>{label}</h2>
              <p class={rows_out === 0 ? "problem" : "muted"}>
                {rows_in !== null && `${number(rows_in)} → `}
                {plural(rows_out, "row")}
              </p>
              <LineLink line={line} />
            </header>
            <div class="values">
              {samples.map((text) => (
                <Code text={text} />
              ))}
            </div>
          </li>
        ))}
      </ol>
    </div>
  );
}
