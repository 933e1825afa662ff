import { spawn } from "node:child_process";
import { closeSync, openSync } from "node:fs";
import { TransientError } from "@planmesh/contracts";
import type { Environment } from "@planmesh/settings";
import { killIfAlive } from "./processes.ts";
import watchdog from "./watchdog.sh?raw";

export interface WatchedProcess {
  /** The command's own id. */
  pid: number;
  /** Its exit status, or null if a signal ended it. */
  exited: Promise<number | null>;
  /** SIGTERM, then SIGKILL after five seconds. Resolves once it has exited. */
  stop(): Promise<void>;
}

/**
 * Starts a child that Ctrl-C does not reach, and that ends with this process however that ends.
 * Its output is appended to `logFile`. `environment` replaces this process's own.
 */
export function spawnWithWatchdog(
  command: string,
  args: readonly string[],
  { logFile, environment }: { logFile: string; environment?: Environment | undefined },
): WatchedProcess {
  const log = openSync(logFile, "a", 0o600);
  const child = spawn("/bin/sh", ["-c", watchdog, "watchdog", command, ...args], {
    env: environment,
    detached: true,
    stdio: ["ignore", log, log, "pipe"],
  });
  closeSync(log);
  // The only error is a failure to start, which the missing id reports.
  child.on("error", () => undefined);
  const { pid } = child;
  if (pid === undefined) throw new TransientError(`${command} did not start: the system refused a new process.`);
  const exited = new Promise<number | null>((resolve) => {
    child.once("exit", (status) => {
      killIfAlive(-pid);
      resolve(status);
    });
  });
  return {
    pid,
    exited,
    async stop() {
      child.stdio[3]?.destroy();
      await exited;
    },
  };
}
