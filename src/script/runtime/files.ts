import type { Extension } from "./extension";

export const files: Extension = {};
