import { Plus, Trash2 } from "lucide-preact";
import type { ComponentChild } from "preact";

import { localTime, summarize } from "../format";
import { stored } from "../stored";
import { IconButton } from "../ui/controls";
import { TabPanel, Tabs } from "../ui/tabs";
import { BLANK, draft, examples, forget, history, type Query, sameText, saved } from "./draft";
import { open } from "./run";

const SHELVES = ["Examples", "Saved", "History"] as const;
export const shelf = stored<(typeof SHELVES)[number]>("shelf", "Examples");

export function Library({ onOpen }: { onOpen: () => void }) {
  const current = draft();
  function choose(query: Query) {
    open(query);
    onOpen();
  }
  const entry = (query: Query, title: string, action?: ComponentChild) => (
    <li>
      <button class="entry" aria-current={sameText(query, current)} onClick={() => choose(query)}>
        <strong class="clipped">{title}</strong>
        <span class="summary">{summarize(query.script)}</span>
      </button>
      {action}
    </li>
  );
  const remover = ({ name }: Query) => (
    <IconButton
      Icon={Trash2}
      label={`Delete ${name}`}
      onClick={() => confirm(`Delete "${name}"?`) && forget(name)}
    />
  );
  const entries = {
    Examples: () => examples.map((query) => entry(query, query.name)),
    Saved: () => saved.value.map((query) => entry(query, query.name, remover(query))),
    History: () =>
      history.value.map((query) => entry(query, `${localTime(query.time)} · ${query.outcome}`)),
  }[shelf.value]();
  return (
    <aside class="library" aria-label="Queries">
      <button onClick={() => choose(BLANK)}>
        <Plus />
        New query
      </button>
      <Tabs
        label="Library"
        names={SHELVES}
        current={shelf.value}
        onChange={(name) => (shelf.value = name)}
      />
      <TabPanel label="Library" current={shelf.value}>
        <ul class="entries">{entries}</ul>
        {entries.length === 0 && (
          <p class="muted">
            The queries that you {shelf.value === "Saved" ? "save" : "run"} are kept here, in this
            browser.
          </p>
        )}
        {entries.length > 0 && shelf.value === "History" && (
          <button
            class="quiet"
            onClick={() => confirm("Clear the history?") && (history.value = [])}
          >
            Clear the history
          </button>
        )}
      </TabPanel>
    </aside>
  );
}
