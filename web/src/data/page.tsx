import { RefreshCw } from "lucide-preact";
import { useState } from "preact/hooks";

import { bytes, label, number } from "../format";
import type { Property, Store } from "../protocol";
import { Figures, Meter } from "../ui/controls";
import { TabPanel, Tabs } from "../ui/tabs";
import { EmptyStore } from "./empty_store";
import { Preview } from "./preview";
import { eventByDay, topValues } from "./queries";
import { loadingStore, loadStore, store, storeIsEmpty, storeProblem } from "./store";

const LISTS = ["Events", "Properties", "Profiles"] as const;
const MOST_LISTED = 300;

type Entry = Omit<Property, "types"> & Partial<Property>;

function previewOf(list: (typeof LISTS)[number], { name, types }: Entry) {
  if (list === "Events")
    return {
      query: eventByDay(name),
      reshape: (day: unknown, events: number) => ({ day, events }),
    };
  return {
    query: topValues(list === "Profiles" ? "People" : "Events", name, !!types?.nested),
    reshape: (value: unknown, count: number) => ({
      value: label(value),
      [list === "Profiles" ? "profiles" : "events"]: count,
    }),
  };
}

function Browser({ store }: { store: Store }) {
  const [list, setList] = useState<(typeof LISTS)[number]>("Events");
  const [search, setSearch] = useState("");
  const [picked, pick] = useState<Record<string, string>>({});
  const lists: Record<typeof list, Entry[]> = {
    Events: store.event_names,
    Properties: store.event_properties,
    Profiles: store.profile_properties,
  };
  const entries = lists[list];
  const found = entries.filter(({ name }) =>
    name.toLowerCase().includes(search.trim().toLowerCase()),
  );
  const current =
    entries.find(({ name }) => name === picked[list]) ??
    entries.find(({ name }) => !name.startsWith("$")) ??
    entries[0];
  const most = entries.reduce((most, { count }) => Math.max(most, count), 0);
  return (
    <div class="browser">
      <section class="card" aria-label="Names">
        <div class="bar">
          <Tabs
            label="Lists"
            names={LISTS}
            current={list}
            counts={Object.fromEntries(LISTS.map((name) => [name, lists[name].length]))}
            onChange={setList}
          />
          <input
            type="search"
            aria-label="Filter the names"
            placeholder="Filter"
            value={search}
            onInput={(event) => setSearch(event.currentTarget.value)}
          />
        </div>
        <TabPanel label="Lists" current={list}>
          <ul class="entries names scroll">
            {found.slice(0, MOST_LISTED).map((entry) => (
              <li>
                <button
                  class="entry"
                  aria-current={entry === current}
                  onClick={() => pick({ ...picked, [list]: entry.name })}
                >
                  <span class="clipped">{label(entry.name)}</span>
                  {Object.entries(entry.types ?? {}).map(([type, count]) => (
                    <span class="badge" title={number(count)}>
                      {type}
                    </span>
                  ))}
                  <Meter value={entry.count} most={most} />
                </button>
              </li>
            ))}
            {found.length === 0 && (
              <li class="padded muted">There are none{search && " with that in their name"}.</li>
            )}
            {found.length > MOST_LISTED && (
              <li class="padded muted">
                Filter to see the other {number(found.length - MOST_LISTED)}.
              </li>
            )}
          </ul>
        </TabPanel>
      </section>
      {current && (
        <Preview key={`${list} ${current.name} ${current.count}`} {...previewOf(list, current)} />
      )}
    </div>
  );
}

function Overview({ store }: { store: Store }) {
  const date = (time: string | null) => time?.slice(0, 10) ?? "–";
  return (
    <Figures
      figures={[
        ["Events", number(store.events)],
        ["Users", number(store.users)],
        ["Profiles", number(store.profiles)],
        ["First day", date(store.first_time)],
        ["Last day", date(store.last_time)],
        ["On disk", bytes(store.bytes)],
      ]}
    />
  );
}

export function DataPage() {
  if (storeIsEmpty.value)
    return (
      <main class="data">
        <EmptyStore />
      </main>
    );
  return (
    <main class="data">
      <header class="row">
        <h1 class="spacer">In this store</h1>
        <button onClick={loadStore} aria-disabled={loadingStore.value}>
          <RefreshCw />
          {loadingStore.value ? "Reading…" : "Refresh"}
        </button>
      </header>
      {storeProblem.value && (
        <p class="problem" role="alert">
          {storeProblem}
        </p>
      )}
      {store.value && <Overview store={store.value} />}
      {store.value && <Browser store={store.value} />}
    </main>
  );
}
