import type { Extension } from "./extension";

export const mining: Extension = {};
