// Builds many small projects while services and servers fail: npm run test:faults -- [--builds 200] [--seed 1] [--nodes 3] [--nats LINE]
// The seed fixes each list's order of faults, their victims and their lengths. What they interrupt is up to the machine.
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { parseArgs } from "node:util";
import { Bus } from "@planmesh/bus";
import { Client, messageOf, RunEvent, SUBJECTS } from "@planmesh/client";
import { startBackend } from "../cluster/backend.ts";
import { removeTemporaryFolders } from "../support/cli.ts";
import { startScriptedModel } from "../support/scripted-model.ts";
import { build, persist, replyTo, SHAPES, shapeOf } from "./builds.ts";
import { type Asked, eventFaults, fileFaults, lateRequests } from "./checks.ts";
import { disturb, duplicateMessages, seeded, startFleet } from "./fleet.ts";

const BUILDS_AT_ONCE = 12;

const { values } = parseArgs({
  options: {
    builds: { type: "string", default: "200" },
    seed: { type: "string", default: "1" },
    nodes: { type: "string", default: "1" },
    nats: { type: "string" },
  },
});
const [builds, seed] = [Number(values.builds), values.seed];
if (!Number.isInteger(builds) || builds < 1) throw new Error("--builds takes a whole number above 0.");

const randomFor = seeded(seed);

function append<Item>(lists: Map<string, Item[]>, key: string, item: Item): void {
  lists.set(key, [...(lists.get(key) ?? []), item]);
}

const evidence = mkdtempSync(join(tmpdir(), "planmesh-faults-"));
const logFile = join(evidence, "services.log");
const tally: Record<string, number> = {};
const count = (what: string, times = 1): void => {
  tally[what] = (tally[what] ?? 0) + times;
};
const [requests, heard] = [new Map<string, Asked[]>(), new Map<string, RunEvent[]>()];
const problems: string[] = [];

const latency = randomFor("model");
const model = await startScriptedModel(async (call) => {
  append(requests, call.run, { task: call.task, component: call.component, atMs: Date.now() });
  fleet.noteRequest(call.headers.authorization);
  await delay(latency() * 1_000);
  return replyTo(call);
});
const backend = await startBackend({ admin: true, nodes: Number(values.nodes), natsLines: values.nats });
const fleet = await startFleet(backend, model.environment, logFile);
const client = await Client.connect(backend.as("client"));
const admin = await Bus.connect({ environment: backend.as("admin") });

async function historyOf(run: string): Promise<RunEvent[]> {
  const events: RunEvent[] = [];
  for (;;) {
    const page = await persist(() => client.query("events", { run, after: events.length }));
    events.push(...page.events);
    if (events.length >= page.last) return events;
  }
}

async function buildUnderFaults(): Promise<Map<string, Awaited<ReturnType<typeof build>>>> {
  const over = new AbortController();
  const disturbances: Promise<void>[] = [];
  const dealt = fleet.faults.map(
    (faults, list) =>
      new Promise<void>((resolve, reject) => {
        disturbances.push(
          disturb(faults, randomFor(`faults ${list}`), over.signal, { logFile, count, dealt: resolve }).catch(reject),
        );
      }),
  );
  duplicateMessages(admin, randomFor("duplicates"), () => count("duplicated a message"));

  const built = new Map<string, Awaited<ReturnType<typeof build>>>();
  let started = 0;
  async function lane(): Promise<void> {
    while (started < builds) {
      const number = ++started;
      // However few the builds, they last until each kind of fault has struck.
      if (number === builds) await Promise.all(dealt);
      const run = `build-${number}`;
      await build(client, run, number % 3 === 0 ? admin : undefined).then(
        (outcome) => built.set(run, outcome),
        (error) => problems.push(`${run}: ${messageOf(error)}`),
      );
      if (number % 10 === 0) console.error(`${built.size} of ${builds} built, ${problems.length} failed`);
    }
  }
  try {
    await Promise.all(Array.from({ length: Math.min(BUILDS_AT_ONCE, Math.ceil(builds / 4)) }, lane));
  } finally {
    over.abort();
    await Promise.all(disturbances);
  }
  return built;
}

const startedMs = Date.now();
try {
  const undisturbed = await Promise.all(SHAPES.map((_, shape) => build(client, `calm-${shape}`)));
  admin.subscribe(
    SUBJECTS.event("*", ">"),
    (bytes) => RunEvent.parse(JSON.parse(Buffer.from(bytes).toString())),
    (event) => append(heard, event.correlationid, event),
  );
  for (const [run, { events, files }] of await buildUnderFaults()) {
    const history = await historyOf(run);
    const late = lateRequests(history, requests.get(run) ?? []);
    const faults = [
      ...fileFaults(files, undisturbed[shapeOf(run)].files),
      ...eventFaults(events, history, heard.get(run) ?? []),
      ...late.faults,
    ];
    problems.push(...faults.map((fault) => `${run}: ${fault}`));
    count("builds right", Number(faults.length === 0));
    count("events", history.length);
    count("model requests", requests.get(run)?.length);
    count("model requests needed", requests.get(`calm-${shapeOf(run)}`)?.length);
    count("late requests after a lapsed permit", late.excused);
  }
  problems.push(...fleet.crashes);
  for (const run of new Set(problems.flatMap((problem) => /^build-\d+/.exec(problem) ?? []))) {
    const record = { requests: requests.get(run), history: await historyOf(run).catch(messageOf) };
    writeFileSync(join(evidence, `${run}.json`), JSON.stringify(record, null, 1));
  }
} finally {
  await Promise.all([fleet.stop(), client.close(), admin.close(), model.close()]);
  await backend.stop();
  removeTemporaryFolders();
}

const seconds = Math.round((Date.now() - startedMs) / 1_000);
console.log(JSON.stringify({ seed, builds, nodes: backend.servers.length, seconds, ...tally, problems }, null, 2));
if (problems.length === 0) rmSync(evidence, { recursive: true });
else console.error(`The services' log and the histories are in ${evidence}`);
process.exitCode = problems.length === 0 ? 0 : 1;
