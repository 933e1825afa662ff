import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, rmSync } from "node:fs";
import { createServer, connect as dial } from "node:net";
import { join } from "node:path";
import { SUBJECTS } from "@planmesh/contracts";
import { freePort } from "@planmesh/processes";
import { expect, onTestFinished, test } from "vitest";
import { gate, ofType, POLLING, reply, useShippedCluster } from "./cluster.ts";

const redisCli = ({ redisPort }, ...args: string[]) =>
  String(execFileSync("redis-cli", ["-p", `${redisPort}`, ...args]));

test("a run outlives a long outage of NATS that erases its storage, and pays for no reply twice", async () => {
  const held = gate();
  const { start, submit, until, model, backend } = await useShippedCluster(async (call) => {
    await held.opened;
    return reply(call);
  });
  const orchestrator = await start("orchestrator", { PLANMESH_LEASE_MS: "1500" });
  await start("coder", { PLANMESH_CONCURRENCY: "2" });
  const run = await submit(3);
  await expect.poll(() => model.calls.length, POLLING).toBe(2);
  await backend.nats.kill();
  rmSync(backend.streams, { recursive: true });
  held.open();

  // The client's default is to give up after 10 tries. There are three connections.
  let tries = 0;
  const refuser = createServer((socket) => {
    tries += 1;
    socket.destroy();
  }).listen(backend.natsPort, "127.0.0.1");
  await expect.poll(() => tries, POLLING).toBeGreaterThan(33);
  expect(orchestrator.healthy()).toBe(false);
  await once(refuser.close(), "close");
  await backend.nats.start();

  await expect.poll(() => model.calls.length, POLLING).toBe(6);
  await until(run, "code.written", 3);
  const events = await until(run, "tests.written", 3);
  expect(events.map(({ sequence }) => sequence)).toEqual(events.map((_, index) => index + 1));
  expect(model.calls).toHaveLength(6);
  expect(orchestrator.healthy()).toBe(true);
});

test("tasks that a restarted NATS has lost are issued again, even if no orchestrator saw it restart", async () => {
  const { start, submit, until, backend, connect } = await useShippedCluster();
  const first = await start("orchestrator");
  const run = await submit(1);
  await until(run, "task.issued", 3);
  // The consumer's position is on disk, and is then ahead of the stream.
  const consumer = await (await connect("coder")).jetStream.consumers.get("PLANMESH_TASKS", "coder");
  await consumer.next();
  await consumer.next();
  await expect.poll(() => existsSync(join(backend.streams, "PLANMESH_TASKS/obs/coder/o.dat")), POLLING).toBe(true);
  await first.stop(1_000);
  await backend.nats.kill();
  rmSync(join(backend.streams, "PLANMESH_TASKS/msgs"), { recursive: true });
  await backend.nats.start();
  await Promise.all([start("orchestrator"), start("coder")]);
  const issues = ofType(await until(run, "code.written"), "task.issued");
  expect(issues.map(({ data }) => data.attempt)).toEqual([1, 1, 1, 2, 2, 2]);
});

test("the shipped Redis keeps a run through a kill, and another one is warned of", async () => {
  const { start, submit, until, backend, log } = await useShippedCluster();
  await start("orchestrator");
  expect(redisCli(backend, "config", "get", "appendfsync")).toContain("always");
  const run = await submit(1);
  await backend.redis.kill();
  await start("coder");
  await backend.redis.start();
  await until(run, "code.written");
  expect(log()).not.toContain("Redis may");

  redisCli(backend, "config", "set", "maxmemory-policy", "allkeys-lru", "appendonly", "no");
  await start("orchestrator");
  expect(log()).toContain("set maxmemory-policy noeviction");
  expect(log()).toContain("set appendonly yes");
});

test("a commit that is sent again after its answer was lost counts once", async () => {
  const { start, submit, until, backend, model, client } = await useShippedCluster();
  const seen = new Set<string>();
  const proxy = createServer((near) => {
    const far = dial(backend.redisPort, "127.0.0.1");
    let losing = false;
    near.on("data", (bytes) => {
      const sequence = /"sequence":(\d+)/.exec(String(bytes))?.[1];
      if (sequence && !seen.has(sequence)) losing = Boolean(seen.add(sequence));
      far.write(bytes);
    });
    far.on("data", (bytes) => (losing ? near.destroy() : near.write(bytes)));
    near.on("close", () => far.end());
    for (const socket of [near, far]) socket.on("error", () => {});
  }).listen(await freePort(), "127.0.0.1");
  onTestFinished(() => void proxy.close());
  await once(proxy, "listening");
  await start("orchestrator", { REDIS_URL: `redis://127.0.0.1:${proxy.address().port}` });
  await start("coder");

  const run = await submit(1);
  await Promise.all([until(run, "code.written"), until(run, "tests.written")]);
  const { events } = await client.query("events", { run });
  expect(seen.size).toBeGreaterThan(2);
  expect(events.map(({ sequence }) => sequence)).toEqual(events.map((_, index) => index + 1));
  const counts = (["run.started", "call.settled", "task.finished"] as const).map((type) => ofType(events, type).length);
  expect([...counts, model.calls.length]).toEqual([1, 2, 2, 2]);
});

test("a Redis in cluster mode refuses no script, since a run's keys share a slot", async () => {
  const redisArguments = ["--cluster-enabled", "yes", "--cluster-port", `${await freePort()}`];
  const { start, submit, until, backend, log } = await useShippedCluster(reply, { redisArguments });
  redisCli(backend, "cluster", "addslotsrange", "0", "16383");
  await expect.poll(() => redisCli(backend, "cluster", "info"), POLLING).toContain("cluster_state:ok");
  expect(redisCli(backend, "eval", "return 1", "2", "one", "two")).toContain("CROSSSLOT");
  await Promise.all([start("orchestrator"), start("coder")]);
  await until(await submit(1), "code.written");
  expect(log()).not.toContain("CROSSSLOT");
});

test("services that start before the servers say that they wait, and then work", async () => {
  const { start, submit, until, backend, log } = await useShippedCluster();
  await Promise.all([backend.nats.kill(), backend.redis.kill()]);
  const starting = Promise.all([start("orchestrator"), start("coder")]);
  await expect.poll(log, POLLING).toContain("Waiting for it");
  await expect.poll(log, POLLING).toContain("Redis is not reachable");
  await Promise.all([backend.nats.start(), backend.redis.start()]);
  await starting;
  await until(await submit(1), "code.written");
});

test("without Redis, commands and queries are refused and not kept, while work and followers wait", async () => {
  const held = gate();
  const { start, submit, until, backend, connect, client, model, log } = await useShippedCluster((call) =>
    held.opened.then(() => reply(call)),
  );
  const orchestrator = await start("orchestrator");
  await start("coder", { PLANMESH_MAX_DELIVERIES: "1" });
  const run = await submit(1);
  await expect.poll(() => model.calls.length, POLLING).toBe(2);
  await backend.redis.kill();
  await expect.poll(orchestrator.healthy, POLLING).toBe(false);
  held.open();
  const followed = until(run, "code.written");

  const { connection, jetStream } = await connect("client");
  const submission = (name: string) => JSON.stringify({ run: name, text: "Count words." });
  const requests = { "command.submit": submission("refused"), [`command.${run}.cancel`]: "{}", "query.runs": "{}" };
  for (const [subject, body] of Object.entries(requests)) {
    const answer = await connection.request(`planmesh.${subject}`, body, { timeout: 30_000 });
    expect(answer.json()).toEqual({ code: "unavailable", error: expect.stringContaining("Redis") });
  }
  await jetStream.publish(SUBJECTS.submitted, submission("queued"));
  await expect.poll(log, POLLING).toContain("planmesh.query.events");

  await backend.redis.start();
  const events = await followed;
  await until("queued", "run.started");
  expect([...ofType(events, "task.retried"), ...ofType(events, "task.died")]).toEqual([]);
  expect(model.calls).toHaveLength(2);
  const { runs } = await client.query("runs", {});
  expect(runs.map((it) => `${it.run} ${it.status}`)).toEqual(["queued running", `${run} running`]);
});

test("a worker's file request outwaits an outage of Redis that a person is told of", async () => {
  const { start, backend, connect, client } = await useShippedCluster();
  const orchestrator = await start("orchestrator");
  const coder = await connect("coder");
  await backend.redis.kill();
  await expect.poll(orchestrator.healthy, POLLING).toBe(false);
  const stored = coder.files.write("some-run", new Map([["a", "text"]]));
  await expect(client.query("runs", {})).rejects.toThrow("Redis");
  await backend.redis.start();
  expect(await stored).toHaveProperty("a");
});

test("a request names NATS when its own connection is down, and the orchestrator when there is none", async () => {
  const { backend, connect } = await useShippedCluster();
  const bus = await connect("client");
  const ask = () => bus.request("runs", {}, { retryForMs: 0 });
  await expect(ask()).rejects.toThrow("planmesh serve orchestrator");
  await backend.nats.kill();
  await expect.poll(() => bus.connected, POLLING).toBe(false);
  const named = expect(ask()).rejects.toThrow(/^The connection to NATS was lost/);
  await Promise.all([named, bus.close()]);
});
