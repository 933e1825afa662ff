import { consume, createLogger, QUEUES } from "@planmesh/bus";
import { SUBJECTS, Task } from "@planmesh/contracts";
import { expect, test } from "vitest";
import { gate, graphOf, ofType, POLLING, reply, useCluster } from "./cluster.ts";

const CODER = QUEUES.tasks("coder");
const never = () => new Promise<string>(() => {});

test("a worker takes one task for each free slot, and leaves the rest to others", async () => {
  const { start, submit, depth, model } = await useCluster(never);
  await start("orchestrator");
  await submit(4);
  await start("coder", { PLANMESH_CONCURRENCY: "1" });
  await expect.poll(() => model.calls.length, POLLING).toBe(1);
  expect(await depth("coder")).toMatchObject({ working: 1, waiting: 7 });
  await start("coder", { PLANMESH_CONCURRENCY: "3" });
  await expect.poll(() => model.calls.length, POLLING).toBe(4);
  expect(await depth("coder")).toMatchObject({ working: 4, waiting: 4 });
});

test("heartbeats keep a task that outlasts its lease from being delivered again", async () => {
  const { start, submit, connect, model } = await useCluster(never);
  await start("orchestrator", { PLANMESH_LEASE_MS: "1500" });
  const beats: string[] = [];
  (await connect("client")).connection.subscribe("$JS.ACK.PLANMESH_TASKS.coder.>", {
    callback: (_error, { subject }) => void beats.push(subject),
  });
  await submit(1, { concurrency: 1 });
  await start("coder");
  // Three heartbeats to a lease. The subject holds the count of deliveries.
  await expect.poll(() => beats.length, POLLING).toBeGreaterThan(3);
  expect(new Set(beats).size).toBe(1);
  expect(model.calls).toHaveLength(1);
});

test("a late or repeated result changes nothing", async () => {
  const { start, submit, connect, client, until } = await useCluster(() => ({ status: 401 }));
  await start("orchestrator");
  const bus = await connect("coder");
  const run = await submit(1, { concurrency: 1 });
  const coder = await start("coder");
  const { task } = ofType(await until(run, "run.paused"), "task.issued").find(({ data }) => data.role === "coder").data;
  await coder.stop(0);
  await client.command(run, "resume", {});

  const manager = await bus.connection.jetstreamManager();
  const report = async (attempt: number) => {
    const result = { kind: "unusable", reason: "no reply" };
    const rest = { warnings: [], worker: `attempt ${attempt}`, startedAt: new Date().toISOString() };
    const body = { status: "finished", run, task, attempt, result, ...rest };
    await bus.jetStream.publish(SUBJECTS.result("coder", run), JSON.stringify(body));
    await expect.poll(async () => (await manager.streams.info("PLANMESH_RESULTS")).state.messages, POLLING).toBe(0);
    return ofType((await client.query("events", { run })).events, "task.finished").filter(({ data }) => data.used);
  };
  expect(await report(1)).toEqual([]);
  expect(await report(2)).toMatchObject([{ data: { task, worker: "attempt 2" } }]);
  expect(await report(2)).toHaveLength(1);
});

test("a runner spends nothing on a task that is no longer wanted", async () => {
  const { start, submit, until, client, depth, log } = await useCluster();
  await start("orchestrator");
  const run = await submit(1);
  await until(run, "task.issued", 3);
  await client.command(run, "cancel", {});
  expect(await depth("runner")).toMatchObject({ waiting: 1 });
  await start("runner");
  await expect.poll(() => depth("runner"), POLLING).toMatchObject({ waiting: 0, working: 0 });
  expect(log()).not.toContain("task finished");
});

test("a retry waits for its delay, which does not shorten the lease", async () => {
  const times: number[] = [];
  const { start, submit, until, connect } = await useCluster((call) =>
    times.push(performance.now()) === 1 ? { status: 503 } : reply(call),
  );
  await start("orchestrator");
  await start("coder", { PLANMESH_RETRY_MS: "300" });
  const [retried] = ofType(await until(await submit(1, { concurrency: 1 }), "code.written"), "task.retried");
  expect(retried.data.delayMs).toBeGreaterThanOrEqual(300);
  expect(times[1] - times[0]).toBeGreaterThanOrEqual(300);
  const consumer = await (await connect("coder")).jetStream.consumers.get(CODER.stream, CODER.consumer);
  expect((await consumer.info()).config.ack_wait).toBe(30e9);
});

test("a task whose worker dies on the last delivery becomes a dead letter", async () => {
  const { start, submit, connect, until, client, model } = await useCluster();
  await start("orchestrator", { PLANMESH_LEASE_MS: "300" });
  const run = await submit(1, { concurrency: 1 });
  const dying = await connect("coder");
  await (await dying.jetStream.consumers.get(CODER.stream, CODER.consumer)).next();
  await dying.close();
  await start("coder", { PLANMESH_MAX_DELIVERIES: "1" });
  await until(run, "task.died");
  const [{ id }] = (await client.query("letters", { run })).letters;
  const [letter] = (await client.query("letters", { letter: id })).letters;
  expect(letter).toMatchObject({ error: expect.stringContaining("was lost"), deliveries: 2 });
  expect(Task.parse(JSON.parse(letter.message).data).run).toBe(run);
  expect(model.calls).toEqual([]);
});

test("replicas can hold more than JetStream's default of 1,000 messages between them", async () => {
  const { start, connect } = await useCluster();
  await start("orchestrator");
  const [bus, held] = [await connect("coder"), gate()];
  await Promise.all(Array.from({ length: 1_200 }, () => bus.jetStream.publish(SUBJECTS.task("coder", "many"), "{}")));
  const logger = createLogger({ PLANMESH_LOG_LEVEL: "silent" });
  const handle = () => held.opened.then(() => "done" as const);
  const replicas = [1, 2].map(() => consume(bus, { queue: CODER, slots: 600, logger, handle }));
  await expect.poll(() => replicas.map(({ busy }) => busy), POLLING).toEqual([600, 600]);
  held.open();
  await Promise.all(replicas.map((replica) => replica.drain(0)));
});

test("submissions wait for an orchestrator, and a full queue refuses new ones and keeps the old", async () => {
  const { start, connect, client } = await useCluster();
  await (await start("orchestrator", { PLANMESH_MAX_WAITING: "2" })).stop(0);
  const { jetStream } = await connect("client");
  const publish = (run: string) => jetStream.publish(SUBJECTS.submitted, JSON.stringify({ run, graph: graphOf(1) }));
  await publish("first");
  await publish("second");
  await expect(publish("third")).rejects.toMatchObject({ api_error: { description: "maximum messages exceeded" } });
  await start("orchestrator", { PLANMESH_MAX_WAITING: "3" });
  const names = async () => (await client.query("runs", {})).runs.map(({ run }) => run).sort();
  await expect.poll(names, POLLING).toEqual(["first", "second"]);
});

test("a large run does not starve a small one", async () => {
  const { start, submit, until, model } = await useCluster();
  await start("orchestrator");
  await submit(200, { run: "large" });
  await submit(1, { run: "small" });
  await start("coder", { PLANMESH_CONCURRENCY: "1" });
  await until("small", "tests.written");
  // The large run has 400 tasks ready, and a window of 16 of them in the queue.
  expect(model.calls.findLastIndex(({ run }) => run === "small")).toBe(17);
});

test("changed settings reach the streams and consumers that exist", async () => {
  const { start, connect } = await useCluster();
  await (await start("orchestrator")).stop(0);
  await start("orchestrator", { PLANMESH_LEASE_MS: "5000", PLANMESH_RETENTION_HOURS: "1", PLANMESH_MAX_WAITING: "7" });
  const { streams, consumers } = await (await connect("orchestrator")).connection.jetstreamManager();
  expect((await consumers.info(CODER.stream, CODER.consumer)).config.ack_wait).toBe(5e9);
  expect((await streams.info("PLANMESH_EVENTS")).config.max_age).toBe(3_600e9);
  expect((await streams.info("PLANMESH_SUBMISSIONS")).config.max_msgs).toBe(7);
});
