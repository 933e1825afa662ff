import { TransientError } from "@planmesh/contracts";
import type { Launch } from "./launch.ts";
import type { CommandResult } from "./sandbox.ts";

export type Stop = (limit: NonNullable<CommandResult["stoppedBy"]>) => void;

export interface Started {
  /** Settles when every process of the command is gone. */
  ended: Promise<unknown>;
  kill(): void;
  /** Calls `stop` when a limit other than time is passed. Returns the way to end the watch. */
  watch?(stop: Stop): () => void;
}

/** The commands in progress in one sandbox. Ends each at its time limit, on its signal, or when the sandbox closes. */
export class Running {
  private readonly commands = new Set<Started>();
  private closed = false;

  /** Resolves to the limit that stopped the command, if one did. */
  async wait({ command: { signal }, limits }: Launch, started: Started): Promise<CommandResult["stoppedBy"]> {
    let stoppedBy: CommandResult["stoppedBy"];
    const kill = (): void => started.kill();
    const stop: Stop = (limit) => {
      stoppedBy ??= limit;
      kill();
    };
    const timer = setTimeout(stop, Math.min(limits.timeMs, 2 ** 31 - 1), "time");
    const endWatch = started.watch?.(stop);
    signal?.addEventListener("abort", kill);
    this.commands.add(started);
    if (this.closed || signal?.aborted) kill();
    try {
      await started.ended;
    } finally {
      clearTimeout(timer);
      endWatch?.();
      signal?.removeEventListener("abort", kill);
      this.commands.delete(started);
    }
    signal?.throwIfAborted();
    if (this.closed) throw new TransientError("The sandbox was closed while a command ran.");
    return stoppedBy;
  }

  async close(): Promise<void> {
    this.closed = true;
    for (const started of this.commands) started.kill();
    await Promise.allSettled([...this.commands].map(({ ended }) => ended));
  }
}
