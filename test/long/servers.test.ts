import { execFileSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { toChunks } from "@planmesh/bus";
import { SUBJECTS, TooManyError } from "@planmesh/contracts";
import { freePort } from "@planmesh/processes";
import { expect, test } from "vitest";
import { gate, graphOf, ofType, POLLING, reply, useShippedCluster } from "../cluster/cluster.ts";
import { planmesh, temporaryFolder } from "../support/cli.ts";

const redisCli = ({ redisPort }, ...args: string[]) =>
  String(execFileSync("redis-cli", ["-p", `${redisPort}`, ...args]));

async function healthAt(port: number) {
  const response = await fetch(`http://127.0.0.1:${port}/health`);
  return { status: response.status, ...(await response.json()) };
}

test("what one worker learns of a model, another knows in a later run", async () => {
  const tooLarge = { status: 400, body: { error: { message: "max_tokens must be at most 4096" } } };
  const { start, submit, until, model } = await useShippedCluster((call) =>
    call.body.max_tokens > 4_096 ? tooLarge : reply(call),
  );
  const orchestrator = await start("orchestrator");
  const first = await start("coder", { PLANMESH_CONCURRENCY: "1" });
  await until(await submit(1), "task.finished", 2);
  await Promise.all([first.stop(1_000), orchestrator.stop(1_000)]);
  await Promise.all([start("orchestrator"), start("coder")]);
  await until(await submit(1), "task.finished", 2);
  expect(model.calls.map(({ body }) => body.max_tokens)).toEqual([32_768, 4_096, 4_096, 4_096, 4_096]);
});

test("of 800 requirements published at once, each runs or is a letter", async () => {
  const { start, connect, client, backend } = await useShippedCluster();
  await start("orchestrator");
  const { connection } = await connect("client");
  for (let index = 0; index < 800; index++) connection.publish(SUBJECTS.submitted, '{"text": "Count words."}');
  const counts = () => [redisCli(backend, "zcard", "planmesh:runs"), redisCli(backend, "hlen", "planmesh:letters")];
  await expect.poll(() => counts().map(Number), { timeout: 240_000, interval: 500 }).toEqual([500, 300]);
  expect((await client.query("letters", {})).letters[0]?.error).toContain("PLANMESH_MAX_RUNS");
});

test.each([
  ["at its maxmemory", "config set maxmemory 1", "config set maxmemory 0"],
  ["a read-only replica", "replicaof 127.0.0.1 PORT", "replicaof no one"],
])("while Redis is %s, health and doctor name the cause, and work waits", async (cause, harm, cure) => {
  const held = gate();
  const { spawn, start, submit, until, backend, connect, client, model, as } = await useShippedCluster((call) =>
    held.opened.then(() => reply(call)),
  );
  const port = await freePort();
  const orchestrator = await spawn("orchestrator", { PLANMESH_HEALTH_PORT: `${port}` });
  await start("coder");
  const run = await submit(1);
  await expect.poll(() => model.calls.length, POLLING).toBe(2);
  redisCli(backend, ...harm.replace("PORT", `${await freePort()}`).split(" "));
  const unhealthy = { status: 503, problems: { orchestrator: expect.stringContaining(cause) } };
  await expect.poll(() => healthAt(port), POLLING).toMatchObject(unhealthy);
  await orchestrator.printed(new RegExp(`"level":50.*${cause}`));

  held.open();
  await (await connect("client")).jetStream.publish(SUBJECTS.submitted, '{"run": "queued", "text": "Count words."}');
  const doctor = await planmesh(["doctor"], { cwd: temporaryFolder(), environment: as("client") });
  expect([doctor.status === 0, doctor.text]).toEqual([false, expect.stringContaining(cause)]);

  redisCli(backend, ...cure.split(" "));
  await expect.poll(() => healthAt(port), POLLING).toMatchObject({ status: 200 });
  await Promise.all([until(run, "code.written"), until(run, "tests.written")]);
  await expect.poll(async () => (await client.query("runs", {})).runs.length, POLLING).toBe(2);
  expect([(await client.query("letters", {})).letters, model.calls.length]).toEqual([[], 2]);
});

test("a Redis user without the dangerous commands is enough", async () => {
  const { start, submit, until, backend } = await useShippedCluster();
  redisCli(backend, "acl", "setuser", "app", "on", ">secret", "~*", "+@all", "-@dangerous");
  const orchestrator = await start("orchestrator", { REDIS_URL: `redis://app:secret@127.0.0.1:${backend.redisPort}` });
  await start("coder");
  await until(await submit(1), "code.written");
  expect(orchestrator.healthy()).toBe(true);
});

test("without most of a NATS cluster, services say so and are unhealthy, and then work again", async () => {
  const { start, submit, until, backend, as, log } = await useShippedCluster(reply, { nodes: 3 });
  const onFirst = (user: "orchestrator" | "coder") => ({ NATS_URL: as(user).NATS_URL.split(",")[0] });
  const services = [await start("orchestrator", onFirst("orchestrator")), await start("coder", onFirst("coder"))];
  await until(await submit(1), "task.finished", 2);
  const lost = backend.servers.slice(1);
  await Promise.all(lost.map((server) => server.kill()));
  const problems = () => services.map((service) => service.problem?.());
  const named = expect.stringMatching(/most of .* servers/);
  await expect.poll(problems, POLLING).toEqual([named, named]);
  expect(log()).toMatch(/"level":50.*JetStream/);
  await Promise.all(lost.map((server) => server.start()));
  await expect.poll(problems, POLLING).toEqual([undefined, undefined]);
  await until(await submit(1), "code.written");
});

test("an orchestrator that restarts after one of three NATS servers is lost works once it is healthy", async () => {
  const { start, submit, until, backend } = await useShippedCluster(reply, { nodes: 3 });
  const first = await start("orchestrator");
  await start("coder");
  await until(await submit(1), "task.finished", 2);
  await backend.nats.kill();
  await first.stop(0);
  const second = await start("orchestrator");
  await expect.poll(second.healthy, POLLING).toBe(true);
  await until(await submit(1), "code.written");
});

// jsAckTv2 and jsFlowControlV2, in server/jetstream_api.go of https://github.com/nats-io/nats-server
test("each shipped user may acknowledge in both forms, and only its own", async () => {
  const { connect, backend } = await useShippedCluster();
  const own = {
    client: ["ACK.FORM.PLANMESH_EVENTS.c", "FC.FORM.PLANMESH_EVENTS.c"],
    orchestrator: ["ACK.FORM.PLANMESH_RESULTS.orchestrator"],
    ...Object.fromEntries(
      ["planner", "graph-builder", "coder", "debugger", "reviewer", "runner"].map((role) => [
        role,
        [`ACK.FORM.PLANMESH_TASKS.${role}`],
      ]),
    ),
  };
  for (const [user, subjects] of Object.entries(own)) {
    const { connection } = await connect(user as "client");
    for (const form of [".", "._.hash."])
      for (const subject of subjects) connection.publish(`$JS.${subject.replace(".FORM.", form)}.1.1.1.1.0`);
    if (user === "runner") connection.publish("$JS.ACK._.hash.PLANMESH_TASKS.coder.1.1.1.1.0");
    await connection.flush();
  }
  const refused = () => [...backend.nats.output.matchAll(/Publish Violation.*(\$JS[^"]+)/g)].map((match) => match[1]);
  await expect.poll(refused, POLLING).toEqual(["$JS.ACK._.hash.PLANMESH_TASKS.coder.1.1.1.1.0"]);
});

test("uploads for runs that never start are bounded, and an idle one gives way", async () => {
  const { start, connect, submit, backend } = await useShippedCluster();
  await start("orchestrator", { PLANMESH_MAX_UPLOAD_BYTES: "2500" });
  const bus = await connect("client");
  const upload = (run: string) => bus.request("putChunks", { run, chunks: toChunks(randomBytes(1_000)) }, { run });
  await upload("first");
  await upload("second");
  const refusal = await upload("third").catch((error) => error);
  expect([refusal instanceof TooManyError, refusal.message]).toEqual([true, expect.stringContaining("UPLOAD_BYTES")]);
  await submit(1, { run: "second" });
  await upload("third");
  redisCli(backend, "hset", "planmesh:uploads", "first", "1000 1");
  await upload("fourth");
  expect(redisCli(backend, "exists", "planmesh:{first}:files").trim()).toBe("0");
});

test("other runs are served while a graph of 2,000 components is read", async () => {
  const { spawn, submit, client } = await useShippedCluster();
  await spawn("orchestrator");
  const small = await submit(1);
  const files = new Map([["planmesh.yaml", graphOf(2_000)]]);
  const large = client.submit({ run: "large", yes: true }, files);
  let answered = 0;
  // It is listed from just before its first commit.
  for (; (await client.query("runs", {})).runs.length < 2; answered++) await client.query("status", { run: small });
  await large;
  expect(answered).toBeGreaterThan(3);
});

// https://github.com/cloudevents/spec/blob/main/cloudevents/extensions/sequence.md
test("an event's id ends in its sequence, for consumers that can't read that as a number", async () => {
  const { start, submit, until } = await useShippedCluster();
  await start("orchestrator");
  const events = await until(await submit(1), "task.issued", 3);
  expect(events.map(({ id }) => id.split(".").at(-1))).toEqual(events.map(({ sequence }) => `${sequence}`));
  expect(ofType(events, "run.started")[0]?.sequence).toBe(1);
});
