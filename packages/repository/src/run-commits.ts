import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { RunId } from "@planmesh/contracts";
import { z } from "zod";
import { readStored, writeWhole } from "./disk.ts";
import { type Location, requireRepository } from "./location.ts";

const VERSION = 1;

/** The commit that a run's result became. */
const RunCommit = z.object({
  run: RunId,
  commit: z.string().regex(/^[0-9a-f]{40,64}$/),
  /** Its branch, if that was not the current one. */
  branch: z.string().optional(),
  /** It could not go where it was meant to. */
  waits: z.boolean().optional(),
  /** The commit that reverted it. */
  undoneBy: z.string().optional(),
  time: z.iso.datetime(),
});
export type RunCommit = z.infer<typeof RunCommit>;

export async function rememberCommit(
  { state }: Location,
  record: Omit<RunCommit, "time"> & { time?: string },
): Promise<void> {
  const stored = { version: VERSION, time: new Date().toISOString(), ...record };
  await writeWhole(join(state, "commits", `${record.run}.json`), JSON.stringify(stored));
}

export function commitOf({ state }: Location, run: string | undefined): RunCommit | undefined {
  if (!RunId.safeParse(run).success) return undefined;
  return readStored(join(state, "commits", `${run}.json`), VERSION, RunCommit);
}

/** Newest first. */
export function runCommits(location: Location): RunCommit[] {
  const folder = join(location.state, "commits");
  return (existsSync(folder) ? readdirSync(folder) : [])
    .flatMap((name) => commitOf(location, name.replace(/\.json$/, "")) ?? [])
    .sort((a, b) => b.time.localeCompare(a.time));
}

/** The commits that these runs became, for those that were delivered and not undone. */
export function deliveredCommits(folder: string, runs: readonly string[]): Record<string, string> {
  const location = requireRepository(folder);
  const records = runs.flatMap((run) => commitOf(location, run) ?? []);
  return Object.fromEntries(records.filter(({ undoneBy }) => !undoneBy).map(({ run, commit }) => [run, commit]));
}
