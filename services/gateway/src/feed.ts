import { EventEmitter, once } from "node:events";
import type { Client } from "@planmesh/client";
import type { RunEvent } from "@planmesh/contracts";

/** Recent events that are kept for all of a run's subscribers. One that is further behind reads the history. */
const KEPT_BYTES = 4 * 1024 * 1024;
const BATCH_BYTES = 256 * 1024;

/** Events are passed on in batches, and less often to a crowd, so that the writes cost a busy machine little. */
function batchMs(subscribers: number): number {
  return Math.min(Math.max(5 * subscribers, 100), 1_000);
}

/** Server-sent events, up to and including the sequence `last`. */
export interface Batch {
  frames: Buffer;
  last: number;
}

function frameOf(event: RunEvent): Buffer {
  return Buffer.from(`id: ${event.sequence}\ndata: ${JSON.stringify(event)}\n\n`);
}

/** Follows one run once, for any number of subscribers. Each holds only its own place in the run. */
export class Feed {
  subscribers = 0;
  private readonly changes = new EventEmitter().setMaxListeners(0);
  private readonly frames = new Map<number, Buffer>();
  private readonly pages = new Map<number, Promise<Batch>>();
  private readonly closing = new AbortController();
  private keptBytes = 0;
  private timer: NodeJS.Timeout | undefined;
  failure: unknown;

  constructor(
    private readonly client: Pick<Client, "follow" | "query">,
    private readonly run: string,
    private newest: number,
  ) {
    this.follow().catch((error: unknown) => {
      this.failure = error;
      this.notify();
    });
  }

  /** What comes after a sequence. If that is the newest, it waits for more. */
  async read(after: number, signal: AbortSignal): Promise<Batch> {
    while (!this.failure && after >= this.newest) await once(this.changes, "change", { signal });
    if (this.failure) throw this.failure;
    if (!this.frames.has(after + 1)) return this.history(after);
    const frames: Buffer[] = [];
    for (let bytes = 0; bytes < BATCH_BYTES; ) {
      const frame = this.frames.get(after + frames.length + 1);
      if (!frame) break;
      frames.push(frame);
      bytes += frame.length;
    }
    return { frames: Buffer.concat(frames), last: after + frames.length };
  }

  close(): void {
    this.closing.abort();
    clearTimeout(this.timer);
  }

  private history(after: number): Promise<Batch> {
    const page =
      this.pages.get(after) ??
      this.client
        .query("events", { run: this.run, after })
        .then(({ events }) => {
          const last = events.at(-1)?.sequence;
          if (!last) throw new Error(`The history of run ${this.run} has nothing after event ${after}.`);
          return { frames: Buffer.concat(events.map(frameOf)), last };
        })
        .finally(() => this.pages.delete(after));
    this.pages.set(after, page);
    return page;
  }

  private async follow(): Promise<void> {
    for await (const event of this.client.follow(this.run, { after: this.newest, signal: this.closing.signal })) {
      const frame = frameOf(event);
      this.frames.set(event.sequence, frame);
      this.newest = event.sequence;
      this.keptBytes += frame.length;
      for (let oldest = this.newest - this.frames.size + 1; this.keptBytes > KEPT_BYTES; oldest++) {
        this.keptBytes -= this.frames.get(oldest)?.length ?? 0;
        this.frames.delete(oldest);
      }
      this.timer ??= setTimeout(() => this.notify(), batchMs(this.subscribers));
    }
  }

  private notify(): void {
    this.timer = undefined;
    this.changes.emit("change");
  }
}
