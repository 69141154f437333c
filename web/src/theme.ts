import { computed, effect, signal } from "@preact/signals";

import { stored } from "./stored";

const system = matchMedia("(prefers-color-scheme: dark)");
const systemIsDark = signal(system.matches);
system.addEventListener("change", () => (systemIsDark.value = system.matches));

const chosen = stored<"light" | "dark" | "">("theme", "", { shared: true });
export const theme = computed(() => chosen.value || (systemIsDark.value ? "dark" : "light"));
effect(() => void (document.documentElement.dataset.theme = theme.value));

/** Going back to the system's theme also follows it from then on. */
export function toggleTheme(): void {
  const dark = theme.value !== "dark";
  chosen.value = dark === systemIsDark.value ? "" : dark ? "dark" : "light";
}

/** One of the eight colours that tell things apart. */
export const seriesColour = (index: number) => `var(--series-${(index % 8) + 1})`;
