import { randomUUID } from "node:crypto";
import { link, readdir, rename, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { InputError, messageOf } from "@planmesh/contracts";
import { isAlive, type ProcessRecord, recordOf } from "@planmesh/processes";
import { makePrivateFolder, readRecord } from "./private-files.ts";

// Claims are numbered files, and the highest number counts. To take over is to create the next number, which only
// one process can. The highest file is never removed, only emptied, so no number can count twice.

export interface FolderOwner {
  pid: number;
  command: string;
  /** Missing until the owner's servers are up. */
  natsUrl?: string;
}

export interface Claim {
  publish(natsUrl: string): Promise<void>;
  release(): Promise<void>;
}

type ClaimRecord = FolderOwner & ProcessRecord;

export async function claimFolder(
  folder: string,
  { command }: { command: string },
): Promise<{ claim: Claim } | { owner: FolderOwner }> {
  await makePrivateFolder(folder);
  const record: ClaimRecord = { ...recordOf(process.pid), command };
  for (;;) {
    const { number, owner } = await latestClaim(folder);
    if (owner) return { owner };
    const file = claimFile(folder, number + 1);
    if (!(await create(file, record))) continue;
    const [highest, ...older] = await claimNumbers(folder);
    if (highest !== number + 1) continue;
    await Promise.all(older.map((old) => rm(claimFile(folder, old), { force: true })));
    return { claim: heldClaim(file, record) };
  }
}

/** The live process that holds the folder, if one does. */
export async function findOwner(folder: string): Promise<FolderOwner | undefined> {
  return (await latestClaim(folder)).owner;
}

function heldClaim(file: string, record: ClaimRecord): Claim {
  let released = false;
  return {
    async publish(natsUrl) {
      if (!released) await writeWhole(file, { ...record, natsUrl }, rename);
    },
    async release() {
      if (released) return;
      released = true;
      await writeWhole(file, {}, rename).catch((error: NodeJS.ErrnoException) => {
        // On a full disk the claim ends with this process.
        if (error.code !== "ENOENT" && error.code !== "ENOSPC") throw error;
      });
    },
  };
}

async function latestClaim(folder: string): Promise<{ number: number; owner?: FolderOwner }> {
  const [number = 0] = await claimNumbers(folder);
  const record = await readRecord<ClaimRecord>(claimFile(folder, number));
  const { command = "", natsUrl } = record;
  if (isAlive(record)) return { number, owner: { pid: record.pid, command, ...(natsUrl ? { natsUrl } : {}) } };
  const [highest = 0] = await claimNumbers(folder);
  return highest === number ? { number } : latestClaim(folder);
}

/** Highest first. */
async function claimNumbers(folder: string): Promise<number[]> {
  const names = await readdir(folder).catch(() => []);
  return names
    .flatMap((name) => /^holder\.(\d{1,15})\.json$/.exec(name)?.[1] ?? [])
    .map(Number)
    .sort((first, second) => second - first);
}

function claimFile(folder: string, number: number): string {
  return join(folder, `holder.${number}.json`);
}

async function create(file: string, record: ClaimRecord): Promise<boolean> {
  try {
    await writeWhole(file, record, link);
    return true;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "EEXIST") return false;
    throw new InputError(`The folder can't be claimed: ${messageOf(error)}. It needs a writable disk with hard links.`);
  }
}

async function writeWhole(file: string, record: object, place: typeof link | typeof rename): Promise<void> {
  const draft = `${file}.${randomUUID()}`;
  await writeFile(draft, JSON.stringify(record), { mode: 0o600 });
  await place(draft, file).finally(() => rm(draft, { force: true }));
}
