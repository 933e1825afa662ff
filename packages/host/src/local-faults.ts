import { statfsSync } from "node:fs";
import { join } from "node:path";
import { InputError } from "@planmesh/contracts";
import type { LocalServers } from "@planmesh/servers";

const LOOK_MS = 500;
/** With less, the servers' next writes fail. */
const LEAST_FREE_BYTES = 256 * 1024;
const KEPT = "Nothing that was finished is lost";

function fullDisk(folder: string): InputError | undefined {
  try {
    const { blocks, bfree, bavail, bsize } = statfsSync(folder);
    const freeBytes = (process.getuid?.() === 0 ? bfree : bavail) * bsize;
    // Some file systems report no size at all.
    if (blocks === 0 || freeBytes >= LEAST_FREE_BYTES) return undefined;
    return new InputError(`The disk that holds ${folder} is full. ${KEPT}: free some space, and run this again.`);
  } catch {
    return undefined;
  }
}

/** Services wait for their servers for ever. Nobody would bring a local one back, so the work ends with the cause. */
export function unlessServersFail<Value>(folder: string, servers: LocalServers, work: Promise<Value>): Promise<Value> {
  return new Promise((resolve, reject) => {
    const timer = setInterval(() => {
      const fault = fullDisk(folder);
      if (fault) reject(fault);
    }, LOOK_MS).unref();
    void servers.exited?.then((name) => {
      const log = join(folder, "servers", `${name}.log`);
      reject(
        fullDisk(folder) ?? new InputError(`The local ${name}-server has ended: see ${log}. ${KEPT}: run this again.`),
      );
    });
    work.then(resolve, (error: unknown) => reject(fullDisk(folder) ?? error)).finally(() => clearInterval(timer));
  });
}
