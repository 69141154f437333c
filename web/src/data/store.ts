import { computed, signal } from "@preact/signals";

import { fetchStore } from "../api";
import type { Store } from "../protocol";

export const store = signal<Store | null>(null);
export const storeProblem = signal("");
export const loadingStore = signal(false);
export const storeIsEmpty = computed(() => store.value?.events === 0 && store.value.profiles === 0);

/** The server scans the store for this, so it is done once and then on request. */
export async function loadStore(): Promise<void> {
  if (loadingStore.value) return;
  loadingStore.value = true;
  try {
    store.value = await fetchStore();
    storeProblem.value = "";
  } catch (error) {
    storeProblem.value = (error as Error).message;
  }
  loadingStore.value = false;
}
