import { signal } from "@preact/signals";

const read = () => location.hash.split("/").slice(1);

/** The parts of the address after `#/`, such as ["jobs", ID]. */
export const route = signal(read());
addEventListener("hashchange", () => (route.value = read()));
