import { applyEvent, emptyView, type RunView, type ShownState, shownState } from "@planmesh/client/view";
import type { RunEvent } from "@planmesh/contracts";
import { createParser } from "eventsource-parser";
import { atom } from "nanostores";
import { createContext, use, useEffect, useMemo, useSyncExternalStore } from "react";
import { ApiError, call } from "./api.ts";
import { parseVisible } from "./visible.ts";

const RETRY_MS = 1_000;
/** The gateway sends a heartbeat every 10 s, so a longer silence is a dead connection. */
const SILENCE_MS = 25_000;
const REDRAW_MS = 120;

/** One run, kept up to date from its event stream, which it resumes wherever that broke off. */
export class RunStore {
  readonly view: RunView;
  /** Every event as it arrived. */
  readonly events: RunEvent[] = [];
  /** Changes whenever a component or an edge comes or goes. */
  shape = 0;
  /** `loading` lasts until the history has been read, so that the page does not act it out. */
  connection: "loading" | "live" | "lost" = "loading";
  /** Why the gateway will not stream this run. */
  refusal: string | undefined;
  readonly version = atom(0);
  private redraw: ReturnType<typeof setTimeout> | undefined;

  constructor(run: string) {
    this.view = emptyView(run);
  }

  async follow(signal: AbortSignal): Promise<void> {
    while (!signal.aborted) {
      const error = await this.stream(signal).catch((caught: unknown) => caught);
      if (signal.aborted) return;
      this.refusal = error instanceof ApiError && [400, 403, 404].includes(error.status) ? error.message : undefined;
      if (this.connection === "live") this.connection = "lost";
      this.changed();
      await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
    }
  }

  private async stream(signal: AbortSignal): Promise<void> {
    const silent = new AbortController();
    const watch = (): ReturnType<typeof setTimeout> => setTimeout(() => silent.abort(), SILENCE_MS);
    let watchdog = watch();
    try {
      const response = await call(`api/runs/${this.view.run}/stream`, {
        headers: { "last-event-id": String(this.view.sequence) },
        signal: AbortSignal.any([signal, silent.signal]),
      });
      const newest = Number(response.headers.get("planmesh-sequence"));
      const parser = createParser({ onEvent: ({ data }) => this.take(parseVisible(data)) });
      const reader = response.body?.pipeThrough(new TextDecoderStream()).getReader();
      this.refusal = undefined;
      for (let chunk = await reader?.read(); chunk?.value; chunk = await reader?.read()) {
        clearTimeout(watchdog);
        watchdog = watch();
        parser.feed(chunk.value);
        if (this.view.sequence < newest) continue;
        this.connection = "live";
        this.changed();
      }
    } finally {
      clearTimeout(watchdog);
    }
  }

  private take(event: RunEvent): void {
    this.events.push(event);
    applyEvent(this.view, event);
    if (event.type === "planmesh.component.defined" || event.type === "planmesh.component.removed") this.shape++;
  }

  private changed(): void {
    this.redraw ??= setTimeout(() => {
      this.redraw = undefined;
      this.version.set(this.version.get() + 1);
    }, REDRAW_MS);
  }
}

export const RunContext = createContext(new RunStore(""));

/** A store that follows the run for as long as the caller is on the screen. With no run, it stays empty. */
export function useFollowed(run: string | undefined): RunStore {
  const store = useMemo(() => new RunStore(run ?? ""), [run]);
  useEffect(() => {
    const leaving = new AbortController();
    if (store.view.run) void store.follow(leaving.signal);
    return () => leaving.abort();
  }, [store]);
  return store;
}

/** The open run. The caller is drawn again when `pick` gives something new: by default, after any event. */
export function useRun(pick: (store: RunStore) => unknown = (store) => store.version.get()): RunStore {
  const store = use(RunContext);
  useSyncExternalStore(store.version.listen, () => pick(store));
  return store;
}

export function useShownState(id: string): ShownState | undefined {
  const pick = ({ view }: RunStore): ShownState | undefined => {
    const component = view.components.get(id);
    return component && shownState(view, component);
  };
  return pick(useRun(pick));
}
