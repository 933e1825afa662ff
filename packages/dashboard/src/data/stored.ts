import { useSyncExternalStore } from "react";

/** A value that survives a reload where the browser allows storage, and lasts for the page where it does not. */
export class Stored {
  private readonly listeners = new Set<() => void>();
  private value = "";

  constructor(private readonly key: string) {
    try {
      this.value = localStorage.getItem(key) ?? "";
    } catch {}
  }

  readonly get = (): string => this.value;

  readonly subscribe = (listener: () => void): (() => void) => {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  };

  set(value: string): void {
    this.value = value;
    try {
      localStorage.setItem(this.key, value);
    } catch {}
    for (const listener of this.listeners) listener();
  }
}

export function useStored(stored: Stored): string {
  return useSyncExternalStore(stored.subscribe, stored.get);
}
