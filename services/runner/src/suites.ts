import { mkdir, readFile, stat } from "node:fs/promises";
import { dirname, join } from "node:path";
import type { BaselineTask, IntegrateTask, TaskResult } from "@planmesh/contracts";
import { fingerprint } from "@planmesh/contracts/hash";
import { type Checkout, findSetup } from "@planmesh/ecosystems";
import { type Baseline, judgeBatch, runBaseline, visitChangedPage } from "@planmesh/verify";
import writeFileAtomic from "write-file-atomic";
import { checkOut, type RunnerContext, store } from "./repository.ts";

type Snapshot = Omit<BaselineTask, "kind">;
type Ran = Baseline | { problem: string };

/** Many changes start from one head at once, and one run of its tests serves them all. */
const running = new Map<string, Promise<Ran>>();

/** A tree's results are kept for the day, since tools and dates change under them, and for this build of Planmesh. */
async function cachePath(
  { base, commands, needs }: Snapshot,
  { cacheFolder, sandbox }: RunnerContext,
): Promise<string> {
  const day = new Date().toISOString().slice(0, 10);
  const builtAt = (await stat(import.meta.filename)).mtimeMs;
  return join(cacheFolder, "baselines", fingerprint([base, commands, needs, sandbox.kind, day, builtAt]));
}

async function keep(path: string, results: Baseline): Promise<void> {
  await mkdir(dirname(path), { recursive: true });
  await writeFileAtomic(path, JSON.stringify(results));
}

async function checkOutSnapshot({ base, needs }: Snapshot, context: RunnerContext): Promise<Checkout> {
  return { ...(await checkOut(context, { base, overlay: {} })), needs };
}

async function runSuite(snapshot: Snapshot, context: RunnerContext): Promise<Ran> {
  const checkout = await checkOutSnapshot(snapshot, context);
  return runBaseline(findSetup(checkout.files, snapshot.commands), checkout);
}

async function resultsOf(snapshot: Snapshot, context: RunnerContext): Promise<Ran> {
  const path = await cachePath(snapshot, context);
  async function readOrRun(): Promise<Ran> {
    const kept = await readFile(path, "utf8").catch(() => undefined);
    if (kept !== undefined) return JSON.parse(kept) as Baseline;
    const ran = await runSuite(snapshot, context);
    if (!("problem" in ran)) await keep(path, ran);
    return ran;
  }
  const results = running.get(path) ?? readOrRun().finally(() => running.delete(path));
  running.set(path, results);
  return results;
}

export async function baseline(input: BaselineTask, context: RunnerContext): Promise<TaskResult> {
  const ran = await resultsOf(input, context);
  if ("problem" in ran) return { kind: "baseline", results: input.base, passed: 0, failed: 0, problems: [ran.problem] };
  const count = (status: string): number => ran.suite?.tests.filter((test) => test.status === status).length ?? 0;
  return {
    kind: "baseline",
    results: await store(context, JSON.stringify(ran)),
    passed: count("passed"),
    failed: count("failed"),
    problems: [],
  };
}

async function pageFaults(input: IntegrateTask, context: RunnerContext): Promise<string[]> {
  const { merged, commands, needs, entry } = input;
  if (!entry || !needs?.page) return [];
  const [before, after] = await Promise.all([
    checkOutSnapshot(input, context),
    checkOutSnapshot({ ...input, base: merged }, context),
  ]);
  return (await visitChangedPage(findSetup(after.files, commands), before, after, entry)).reasons;
}

/** A tree that passes becomes the head, so its results are the next baseline. */
export async function integrate(input: IntegrateTask, context: RunnerContext): Promise<TaskResult> {
  const next = { ...input, base: input.merged };
  const [head, merged] = await Promise.all([resultsOf(input, context), runSuite(next, context)]);
  const failed = (account: string): TaskResult => ({ kind: "integrate", passed: false, account });
  if ("problem" in head) return failed(head.problem);
  if ("problem" in merged) return failed(merged.problem.replace("Before any change", "With these changes"));
  const account = judgeBatch(head, merged, input, await pageFaults(input, context));
  if (account) return failed(account);
  await keep(await cachePath(next, context), merged);
  return { kind: "integrate", passed: true, account: "" };
}
