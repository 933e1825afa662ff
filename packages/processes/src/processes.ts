import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";

/** A process as it can be written down. Ids are reused, so its start time goes with it. */
export interface ProcessRecord {
  pid: number;
  identity: string;
}

export function recordOf(pid: number): ProcessRecord {
  return { pid, identity: identityOf(pid) ?? "ended" };
}

/** Takes anything, since records are read from files that a crash may have cut short. */
export function isAlive(record: Partial<ProcessRecord> | undefined): record is ProcessRecord {
  if (typeof record?.pid !== "number" || typeof record.identity !== "string") return false;
  return identityOf(record.pid) === record.identity;
}

/** Signals a process, or with a negative id a group, unless it is gone already. */
export function killIfAlive(pid: number, signal: NodeJS.Signals = "SIGKILL"): void {
  try {
    process.kill(pid, signal);
  } catch {
    // It ended by itself.
  }
}

/** Nothing for a process that has ended, even if its parent has not yet collected it. */
function identityOf(pid: number): string | undefined {
  try {
    if (process.platform !== "linux") {
      const options = { encoding: "utf8", env: { LC_ALL: "C", TZ: "UTC" } } as const;
      const line = execFileSync("/bin/ps", ["-o", "stat=,lstart=", "-p", String(pid)], options).trim();
      return line.startsWith("Z") ? undefined : line.replace(/^\S+\s+/, "");
    }
    const status = readFileSync(`/proc/${pid}/stat`, "latin1");
    const fields = status.slice(status.lastIndexOf(")") + 2).split(" ");
    const [state, threads, startTicks] = [fields[0], fields[17], fields[19]];
    if (state === "Z" && threads === "1") return undefined;
    return `${readFileSync("/proc/sys/kernel/random/boot_id", "latin1").trim()} ${startTicks}`;
  } catch {
    return undefined;
  }
}
