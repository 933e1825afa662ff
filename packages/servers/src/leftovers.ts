import { writeFileSync } from "node:fs";
import { setTimeout as delay } from "node:timers/promises";
import { InputError } from "@planmesh/contracts";
import { isAlive, killIfAlive, type ProcessRecord, recordOf } from "@planmesh/processes";
import { readRecord } from "./private-files.ts";

const WAIT_MS = 3000;

interface ServerRecord {
  server: ProcessRecord;
  parent: ProcessRecord;
}

export function recordServer(file: string, pid: number): void {
  const record: ServerRecord = { server: recordOf(pid), parent: recordOf(process.pid) };
  writeFileSync(file, JSON.stringify(record), { mode: 0o600 });
}

/** Returns once the recorded server is gone. It is killed only if its parent is dead. */
export async function endLeftover(file: string): Promise<void> {
  const { server, parent } = await readRecord<ServerRecord>(file);
  const deadline = Date.now() + WAIT_MS;
  while (isAlive(server)) {
    if (Date.now() > deadline) {
      throw new InputError(`Process ${server.pid} still serves the data beside ${file}. Stop it and try again.`);
    }
    if (!isAlive(parent)) killIfAlive(server.pid);
    await delay(5);
  }
}
