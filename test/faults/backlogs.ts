// Lands backlogs while services and servers fail: npm run test:faults:backlogs -- [--backlogs 50] [--seed 1]
// Each has two changes to one file, and two that pass alone and fail together.
import { execFile } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { parseArgs, promisify } from "node:util";
import { Bus } from "@planmesh/bus";
import { Client, messageOf } from "@planmesh/client";
import { startBackend } from "../cluster/backend.ts";
import { backlogReplies, inMoney, RAISE, SHOP, tip } from "../support/backlogs.ts";
import { removeTemporaryFolders, temporaryFolder } from "../support/cli.ts";
import { startScriptedModel } from "../support/scripted-model.ts";
import { persist } from "./builds.ts";
import { disturb, duplicateMessages, seeded, startFleet } from "./fleet.ts";

const BACKLOGS_AT_ONCE = 3;
const DEADLINE_MS = 10 * 60_000;

const { values } = parseArgs({
  options: { backlogs: { type: "string", default: "50" }, seed: { type: "string", default: "1" } },
});
const [backlogs, randomFor] = [Number(values.backlogs), seeded(values.seed)];
if (!Number.isInteger(backlogs) || backlogs < 1) throw new Error("--backlogs takes a whole number above 0.");

// A reply may be asked for again after a kill, so the repair goes by the prompt and not by a count.
const TIP = tip(true);
const WISHES = [
  inMoney(1),
  inMoney(2),
  RAISE,
  { ...TIP, code: (prompt: string) => TIP.code(prompt, prompt.includes("Why it is revised") ? 2 : 1) },
];

const evidence = mkdtempSync(join(tmpdir(), "planmesh-faults-"));
const logFile = join(evidence, "services.log");
const tally: Record<string, number> = {};
const count = (what: string, times = 1): void => {
  tally[what] = (tally[what] ?? 0) + times;
};
const problems: string[] = [];

const [latency, reply] = [randomFor("model"), backlogReplies(WISHES)];
const model = await startScriptedModel(async (call) => {
  fleet.noteRequest(call.headers.authorization);
  await delay(latency() * 1_000);
  return reply(call);
});
const backend = await startBackend({ admin: true });
const fleet = await startFleet(backend, model.environment, logFile);
const client = await Client.connect(backend.as("client"));
const admin = await Bus.connect({ environment: backend.as("admin") });

/** Runs a head's tests outside Planmesh. */
async function passes(project: string, head: string): Promise<boolean> {
  const files = await persist(() => admin.files.readSnapshot(project, head));
  const cwd = temporaryFolder(Object.fromEntries(files));
  return promisify(execFile)(process.execPath, ["--test"], { cwd }).then(
    () => true,
    () => false,
  );
}

async function faultsOf(project: string): Promise<string[]> {
  const files = new Map(Object.entries(SHOP).map(([path, text]) => [path, Buffer.from(text)]));
  await persist(() => client.push(project, {}, files));
  const runs = WISHES.map((_, place) => `${project}-${place + 1}`);
  for (const [place, { text }] of WISHES.entries())
    await persist(() => client.submit({ run: runs[place], project, text, yes: true }));

  const [heads, landed, ended]: [string[], string[], Map<string, string>] = [[], [], new Map()];
  const signal = AbortSignal.timeout(DEADLINE_MS);
  for await (const { type, data } of client.follow(project, { signal })) {
    if (type === "planmesh.head.moved" && data.landed.length > 0) heads.push(data.files);
    if (type === "planmesh.head.moved") landed.push(...data.landed);
    if (type === "planmesh.change.moved" && ["landed", "failed"].includes(data.state)) ended.set(data.run, data.state);
    if (type === "planmesh.batch.tested") count(data.passed ? "batches passed" : "batches failed");
    if (ended.size === runs.length) break;
  }
  const faults: string[] = [];
  // The rate can't be raised once a tip rests on it, and is then rightly reported.
  const mayFail = (run: string): boolean => WISHES[runs.indexOf(run)] === RAISE && landed.includes(runs[3]);
  for (const run of runs) {
    const times = landed.filter((other) => other === run).length;
    if (times !== 1 && !(times === 0 && ended.get(run) === "failed" && mayFail(run)))
      faults.push(`${run} landed ${times} times`);
    let last = "";
    for await (const { type } of client.follow(run, { signal })) {
      last = type;
      if (/run\.(succeeded|failed)/.test(type)) break;
    }
    if (last !== `planmesh.run.${times > 0 ? "succeeded" : "failed"}`) faults.push(`${run} ended with ${last}`);
  }
  for (const head of heads) if (!(await passes(project, head))) faults.push(`the head ${head} fails`);
  const final = await persist(() => admin.files.readSnapshot(project, heads.at(-1) as string));
  for (const run of landed) if (!final.has(WISHES[runs.indexOf(run)].tests)) faults.push(`the head lacks ${run}`);
  count("changes landed", landed.length);
  count("changes reported", runs.length - landed.length);
  count("heads tested", heads.length);
  await persist(() => client.command(project, "cancel", {}));
  return faults;
}

let started = 0;
async function lane(): Promise<void> {
  while (started < backlogs) {
    const project = `backlog${++started}`;
    const faults = await faultsOf(project).catch((error) => [messageOf(error)]);
    problems.push(...faults.map((fault) => `${project}: ${fault}`));
    count("backlogs right", Number(faults.length === 0));
    console.error(`${project}: ${faults.join("; ") || "right"}`);
  }
}

const [over, startedMs] = [new AbortController(), Date.now()];
const disturbances = fleet.faults.map((faults, list) =>
  disturb(faults, randomFor(`faults ${list}`), over.signal, { logFile, count, dealt() {} }),
);
duplicateMessages(admin, randomFor("duplicates"), () => count("duplicated a message"));
try {
  await Promise.all(Array.from({ length: BACKLOGS_AT_ONCE }, lane));
} finally {
  over.abort();
  await Promise.all(disturbances);
  problems.push(...fleet.crashes);
  await Promise.all([fleet.stop(), client.close(), admin.close(), model.close()]);
  await backend.stop();
  removeTemporaryFolders();
}

const seconds = Math.round((Date.now() - startedMs) / 1_000);
console.log(JSON.stringify({ seed: values.seed, backlogs, seconds, ...tally, problems }, null, 2));
if (problems.length === 0) rmSync(evidence, { recursive: true });
else console.error(`The services' log is in ${evidence}`);
process.exitCode = problems.length === 0 ? 0 : 1;
