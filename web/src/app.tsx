import { Activity, Database, LogOut, Moon, SquareCode, Sun } from "lucide-preact";
import { useEffect } from "preact/hooks";

import { session } from "./api";
import { DataPage } from "./data/page";
import { loadStore, store } from "./data/store";
import { compact } from "./format";
import { JobsPage } from "./jobs/page";
import { QueryPage } from "./query/page";
import { route } from "./route";
import { SignIn } from "./sign_in";
import { storageFull } from "./stored";
import { theme, toggleTheme } from "./theme";
import { IconButton } from "./ui/controls";

const PAGES = [
  { path: "query", title: "Query", Icon: SquareCode },
  { path: "data", title: "Data", Icon: Database },
  { path: "jobs", title: "Jobs", Icon: Activity },
];

function Console() {
  const page = PAGES.find(({ path }) => path === route.value[0]) ?? PAGES[0];
  const dark = theme.value === "dark";
  useEffect(() => void loadStore(), []);
  useEffect(() => void (document.title = `${page.title} · Quern`), [page]);
  return (
    <>
      <header class="top">
        <span class="brand">
          <img src="icon.svg" alt="" width="24" height="24" />
          <span>Quern</span>
        </span>
        <nav aria-label="Pages">
          {PAGES.map(({ path, title, Icon }) => (
            <a href={`#/${path}`} aria-current={path === page.path ? "page" : undefined}>
              <Icon />
              {title}
            </a>
          ))}
        </nav>
        <span class="spacer" />
        {store.value && (
          <span class="muted wide-only">
            {compact(store.value.events)} events · {compact(store.value.users)} users ·{" "}
            {store.value.timezone}
          </span>
        )}
        <IconButton
          Icon={dark ? Sun : Moon}
          label={dark ? "Light theme" : "Dark theme"}
          onClick={toggleTheme}
        />
        <IconButton Icon={LogOut} label="Sign out" onClick={() => (session.value = "")} />
      </header>
      {storageFull.value && (
        <p class="notice" role="alert">
          This browser's storage is full, so changes will be lost with this tab. Clear the history
          to make room.
        </p>
      )}
      {/* Stays in the page, so that undo, sorting and scrolling outlast a look at another. */}
      <QueryPage hidden={page.path !== "query"} />
      {page.path === "data" && <DataPage />}
      {page.path === "jobs" && <JobsPage selected={route.value[1]} />}
    </>
  );
}

export const App = () => (session.value ? <Console /> : <SignIn />);
