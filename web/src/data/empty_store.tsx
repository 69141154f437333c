import { RefreshCw } from "lucide-preact";

import { Code } from "../ui/code";
import { loadStore, store } from "./store";

export function EmptyStore() {
  const sdk = `mixpanel.init(${JSON.stringify(store.value!.token)}, { api_host: ${JSON.stringify(location.origin)} });\nmixpanel.track("Hello");`;
  return (
    <div class="scroll padded">
      <div class="empty-store">
        <header>
          <h2>This store has no events yet</h2>
          <p class="muted">
            The server can keep running. Give each command the <code>--store</code> that it has, if
            any.
          </p>
        </header>
        <section>
          <h3>Try a sample</h3>
          <p>The made-up shop that the examples use.</p>
          <div class="values">
            <pre>quern demo</pre>
          </div>
        </section>
        <section>
          <h3>Import your own</h3>
          <p>A Mixpanel export, JSON lines, CSV or Parquet.</p>
          <div class="values">
            <pre>quern import events.jsonl</pre>
          </div>
        </section>
        <section>
          <h3>Track from an app</h3>
          <p>Point any Mixpanel SDK at this server.</p>
          <div class="values">
            <Code text={sdk} kind="script" />
          </div>
        </section>
        <footer>
          <button onClick={loadStore}>
            <RefreshCw />
            Look again
          </button>
        </footer>
      </div>
    </div>
  );
}
