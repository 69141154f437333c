import type { Extension } from "./extension";

export const behavior: Extension = {};
