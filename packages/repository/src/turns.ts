import { AsyncLocalStorage } from "node:async_hooks";
import { randomInt } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, rmdirSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { InputError } from "@planmesh/contracts";
import { isAlive, recordOf } from "@planmesh/processes";
import { tolerantJson } from "./disk.ts";
import { realPathOf } from "./hashes.ts";
import { locate } from "./location.ts";
import { finishPending, hasLeftovers } from "./pending.ts";

// A command announces itself with an empty file, and then looks: it has the turn if no other living one is announced.
// Otherwise it withdraws and tries later. All that the file says is in its name, so it is never half written.

export interface Turn {
  /** The name by which those who wait know this command. */
  command: string;
  signal?: AbortSignal | undefined;
  tell?: ((line: string) => void) | undefined;
}

interface Owner {
  pid: number;
  identity: string;
  command: string;
}

const held = new AsyncLocalStorage<readonly string[]>();

/** A folder that is no repository yet has only `.planmesh`, and may become one while its turn is held there. */
function placesOf(folder: string): string[] {
  const [state, inTree] = [locate(folder)?.state, join(folder, ".planmesh", "turn")];
  return [...(state ? [join(state, "turn")] : []), ...(!state || existsSync(inTree) ? [inTree] : [])];
}

function otherOwner(place: string, own: string): Owner | undefined {
  for (const name of readdirSync(place).filter((other) => other !== own)) {
    const owner = tolerantJson(Buffer.from(name, "base64url").toString()) as Owner | undefined;
    if (isAlive(owner)) return owner;
    rmSync(join(place, name), { force: true });
  }
  return undefined;
}

/** Gives what withdraws the announcement, with the empty folders that were made for it. */
function announce(place: string, name: string): () => void {
  let first: string | undefined;
  for (let isMade = false; !isMade; ) {
    try {
      first = mkdirSync(place, { recursive: true }) ?? first;
      writeFileSync(join(place, name), "");
      isMade = true;
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== "ENOENT") throw error;
    }
  }
  return () => {
    rmSync(join(place, name), { force: true });
    try {
      for (let empty = place; empty.length >= (first ?? place).length; empty = dirname(empty)) rmdirSync(empty);
    } catch {
      // The folder has come into use.
    }
  };
}

function tryTurn(folder: string, command: string): { release(): void } | { owner: Owner } {
  const record = { ...recordOf(process.pid), command: command.slice(0, 20), nonce: randomInt(1e9) };
  const name = Buffer.from(JSON.stringify(record)).toString("base64url");
  const withdrawals: (() => void)[] = [];
  const release = (): void => {
    for (const withdraw of withdrawals) withdraw();
  };
  for (const place of placesOf(folder)) {
    withdrawals.push(announce(place, name));
    const owner = otherOwner(place, name);
    if (!owner) continue;
    release();
    return { owner };
  }
  return { release };
}

function keyOf(folder: string): string {
  return realPathOf(folder) ?? resolve(folder);
}

async function finishInTurn(folder: string, tell: Turn["tell"]): Promise<void> {
  const location = locate(folder);
  const outcome = location && (await finishPending(location));
  if (!outcome) return;
  const { commit, branch, obstacles } = outcome;
  tell?.(
    branch
      ? `An interrupted delivery can't be finished, because ${obstacles.join(", and ")}. Take it with: git merge ${branch}`
      : `An interrupted delivery is now finished${commit ? `, as commit ${commit.slice(0, 7)}` : ""}.`,
  );
}

/**
 * Waits until no other command works in the folder, finishes a delivery that was interrupted there, and runs `work`.
 * Within `work`, the turn is taken already.
 */
export async function withTurn<Value>(
  folder: string,
  { command, signal, tell }: Turn,
  work: () => Promise<Value>,
): Promise<Value> {
  const outer = held.getStore() ?? [];
  if (outer.includes(keyOf(folder))) return work();
  let turn = tryTurn(folder, command);
  for (let told: number | undefined; "owner" in turn; turn = tryTurn(folder, command)) {
    const { pid, command: other } = turn.owner;
    if (told !== pid) tell?.(`Waiting for "planmesh ${other}" (process ${pid}), which holds this folder.`);
    told = pid;
    await delay(randomInt(100, 400));
    if (signal?.aborted) throw new InputError("Interrupted while waiting. Nothing was begun.");
  }
  try {
    await finishInTurn(folder, tell);
    return await held.run([...outer, keyOf(folder)], work);
  } finally {
    turn.release();
  }
}

/** For a command that only looks: finishes an interrupted delivery, and waits for nobody. */
export async function finishDelivery(folder: string, tell?: Turn["tell"]): Promise<void> {
  try {
    const location = locate(folder);
    if (!location || !hasLeftovers(location)) return;
  } catch {
    // Git can't work here. A command that needs it says so.
    return;
  }
  const turn = tryTurn(folder, "status");
  if ("release" in turn) await finishInTurn(folder, tell).finally(turn.release);
}
