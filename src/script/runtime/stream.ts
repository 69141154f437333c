import type { Extension } from "./extension";

export const stream: Extension = {};
