import { createLogger, startWorker } from "@planmesh/bus";
import { hashOf } from "@planmesh/contracts/hash";
import { Redis } from "ioredis";
import { AckPolicy, connect, RetentionPolicy } from "nats";
import { tallyProject } from "../support/projects.ts";
import { startScriptedModel } from "../support/scripted-model.ts";
import { serve, startSystem } from "../support/system.ts";
import { median, type Row, timed } from "./measure.ts";

const SLOTS = 32;
const COMPONENTS = 1_000;
const TURNS = 5;

/** Publish to JetStream, pull, one synced Redis script, acknowledge. */
async function bare({ natsUrl, redisUrl }, count: number) {
  const url = new URL(natsUrl);
  const nats = await connect({ servers: url.host, user: url.username || undefined, pass: url.password || undefined });
  const redis = new Redis(redisUrl);
  const manager = await nats.jetstreamManager();
  await manager.streams.add({ name: "BARE", subjects: ["bare"], retention: RetentionPolicy.Workqueue });
  await manager.consumers.add("BARE", { durable_name: "bare", ack_policy: AckPolicy.Explicit });
  const consumer = await nats.jetstream().consumers.get("BARE", "bare");
  let left = count;
  async function slot() {
    while (left-- > 0) {
      await nats.jetstream().publish("bare", "x".repeat(200));
      const message = await consumer.next();
      await redis.eval("return redis.call('INCR', KEYS[1])", 1, "bare");
      message.ack();
    }
  }
  const elapsedMs = await timed(() => Promise.all(Array.from({ length: SLOTS }, slot)));
  await manager.streams.delete("BARE");
  await nats.close();
  redis.disconnect();
  return (count / elapsedMs) * 1_000;
}

/** Tasks a second, from a graph's first tasks being taken to its last file being committed. There is no runner. */
async function writing({ client }, startCoder) {
  const run = await client.submit({ graph: tallyProject({ size: COMPONENTS }).yaml, concurrency: SLOTS });
  const { sequence } = await client.query("status", { run });
  const stop = await startCoder();
  const times = [];
  for await (const event of client.follow(run, { after: sequence })) {
    if (event.type === "planmesh.task.finished" && times.push(Date.parse(event.time)) === 2 * COMPONENTS) break;
  }
  await client.command(run, "cancel", {});
  await stop();
  return ((times.length - 1) / (times.at(-1) - times[0])) * 1_000;
}

export async function roundTrips(): Promise<Row[]> {
  const system = await startSystem({}, ["orchestrator"]);
  const model = await startScriptedModel(tallyProject({ size: 1 }).reply);
  const environment = { NATS_URL: system.natsUrl, PLANMESH_LOG_LEVEL: "warn" };

  async function instantCoder() {
    const handle = async ({ kind, component }) => {
      const path = kind === "code" ? component.files[0] : component.tests;
      return { kind, files: { [path]: hashOf(path) }, diff: "", strongerAvailable: false };
    };
    const worker = await startWorker({
      role: "coder",
      slots: SLOTS,
      environment,
      logger: createLogger(environment),
      handle,
    });
    return () => worker.stop(0);
  }
  const realCoder = async () =>
    (await serve(["coder", "--concurrency", String(SLOTS)], { ...model.environment, NATS_URL: system.natsUrl })).stop;

  await bare(system, 2_000);
  await writing(system, instantCoder);
  const rates = [[], [], []];
  for (let turn = 0; turn < TURNS; turn++) {
    rates[0].push(await bare(system, 6_000));
    rates[1].push(await writing(system, instantCoder));
    rates[2].push(await writing(system, realCoder));
  }
  const [against, instant, real] = rates.map(median);
  await system.stop();
  await model.close();
  const row = (measure: string, ours: number) => ({
    measure,
    ours: `${Math.round(ours)}`,
    against: `${Math.round(against)} for bare JetStream with one synced Redis script`,
    ratio: ours / against,
    goal: "≥ 0.25",
  });
  return [
    row("Task round trips a second, with a worker that answers at once", instant),
    row("The same with the real coder: permit, model request, stored reply and file", real),
  ];
}
