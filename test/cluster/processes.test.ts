import { randomBytes } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { SUBJECTS } from "@planmesh/contracts";
import { hashOf } from "@planmesh/contracts/hash";
import { freePort } from "@planmesh/processes";
import { expect, onTestFinished, test } from "vitest";
import { planmesh, runPython, temporaryFolder } from "../support/cli.ts";
import { startScriptedModel } from "../support/scripted-model.ts";
import { gate, ofType, POLLING, reply, useCluster, useShippedCluster } from "./cluster.ts";
import { projectWithInput } from "./large-input.ts";

function commandLine({ as }) {
  const cwd = temporaryFolder();
  const run = (words: string) => planmesh(words.split(" "), { cwd, environment: as("client") });
  const json = async (words: string) => JSON.parse((await run(`${words} --json`)).stdout);
  return { cwd, run, json };
}

test("with the endpoint down until tasks are dead letters, and then up, dlq replay finishes the run", async () => {
  const cluster = await useShippedCluster();
  const { start, spawn, submit, until, connect } = cluster;
  const { cwd, run, json } = commandLine(cluster);
  const [port, healthPort] = [await freePort(), await freePort()];
  const endpoint = { OPENAI_BASE_URL: `http://127.0.0.1:${port}/v1`, PLANMESH_MAX_DELIVERIES: "3" };
  await start("orchestrator");
  await Promise.all([
    spawn("coder", { ...endpoint, PLANMESH_HEALTH_PORT: `${healthPort}` }),
    start("reviewer", endpoint),
    start("runner"),
  ]);
  const announced = (await connect("client")).connection.subscribe(SUBJECTS.dead(">"), { callback: () => {} });
  await submit(2, { run: "stuck" });
  expect((await until("stuck", "run.paused")).at(-1).data).toMatchObject({ reason: "dead-letters" });
  const { letters } = await json("dlq list");
  expect(letters).toHaveLength(4);
  expect(announced.getReceived()).toBe(4);
  const shown = await json(`dlq show ${letters[0].id}`);
  expect(shown).toMatchObject({ deliveries: 3, error: expect.stringContaining(`127.0.0.1:${port}`) });
  expect(JSON.parse(shown.message).data).toMatchObject({ run: "stuck", attempt: 1 });

  // These replays fall within JetStream's two minutes of remembering ids.
  const model = await startScriptedModel(reply, { port });
  onTestFinished(model.close);
  expect(await json(`dlq replay ${shown.id}`)).toEqual({ letters: [shown.id] });
  expect((await json("dlq replay --run stuck")).letters).toHaveLength(3);
  expect((await run("watch stuck")).status).toBe(0);
  expect((await run("pull stuck")).status).toBe(0);
  expect(runPython(cwd, "tally.c0")).toBe("3");

  const get = (path: string) => fetch(`http://127.0.0.1:${healthPort}${path}`);
  const metrics = await (await get("/metrics")).text();
  const tokens = model.calls.filter(({ task }) => task !== "review").reduce((sum, call) => sum + call.outputTokens, 0);
  for (const line of [
    'planmesh_queue_depth{role="coder",state="waiting"} 0',
    'planmesh_task_seconds_count{role="coder",kind="code"} 2',
    `planmesh_tokens_total{role="coder",direction="output"} ${tokens}`,
    'planmesh_retries_total{role="coder"} 8',
    'planmesh_dead_letters_total{role="coder"} 4',
  ]) {
    expect(metrics).toContain(`${line}\n`);
  }
  expect((await get("/health")).status).toBe(200);
  await cluster.backend.nats.kill();
  await expect.poll(async () => (await get("/health")).status, POLLING).toBe(503);
  expect((await get("/metrics")).status).toBe(200);
});

test("dlq drop counts a task as failed, and cancel stops the run", async () => {
  const cluster = await useCluster(() => ({ status: 503 }));
  const { start, submit, until } = cluster;
  const { run, json } = commandLine(cluster);
  await Promise.all([start("orchestrator"), start("coder", { PLANMESH_MAX_DELIVERIES: "1" })]);
  await submit(1, { run: "doomed" });
  const [{ data }] = ofType(await until("doomed", "task.died"), "task.died");
  expect(await json(`dlq drop ${data.letter}`)).toEqual({ letters: [data.letter] });
  expect((await until("doomed", "task.finished")).at(-1).data).toMatchObject({ task: data.task, used: false });
  expect((await run(`dlq show ${data.letter}`)).text).toContain("There is no dead letter");
  await run("cancel doomed");
  expect((await json("runs")).runs).toMatchObject([{ run: "doomed", status: "cancelled", deadLetters: 0 }]);
});

test("SIGTERM drains: the task in hand is finished, and no other is taken", async () => {
  const held = gate();
  const { spawn, submit, until, model, depth } = await useCluster((call) => held.opened.then(() => reply(call)));
  const [orchestrator, coder] = await Promise.all([
    spawn("orchestrator"),
    spawn("coder", { PLANMESH_CONCURRENCY: "1", PLANMESH_DRAIN_SECONDS: "600" }),
  ]);
  const run = await submit(1);
  await expect.poll(() => model.calls.length, POLLING).toBe(1);
  const stopped = coder.stop();
  await coder.printed(/draining/);
  held.open();
  expect((await stopped).status).toBe(0);
  await until(run, "code.written");
  expect(model.calls).toHaveLength(1);
  expect(await depth("coder")).toMatchObject({ waiting: 1, working: 0 });
  expect((await orchestrator.stop()).status).toBe(0);
});

test("a task that outlasts the drain is handed back without waiting for its lease", async () => {
  const { start, spawn, submit, until, model, connect } = await useCluster((call) =>
    model.calls.length === 1 ? new Promise(() => {}) : reply(call),
  );
  await start("orchestrator", { PLANMESH_LEASE_MS: "3600000" });
  const coder = await spawn("coder", { PLANMESH_DRAIN_SECONDS: "0.05" });
  const run = await submit(1, { concurrency: 1 });
  await expect.poll(() => model.calls.length, POLLING).toBe(1);
  await start("coder");
  const queue = await (await connect("coder")).jetStream.consumers.get("PLANMESH_TASKS", "coder");
  await expect.poll(async () => (await queue.info()).num_waiting, POLLING).toBe(2);
  expect((await coder.stop()).status).toBe(0);
  await until(run, "code.written");
});

test("a paused worker's task goes to another, and its late answer changes nothing", async () => {
  const held = gate();
  const { start, spawn, submit, until, model, client } = await useCluster((call) =>
    model.calls.length === 1 ? held.opened.then(() => `${reply(call)}`.replace("return 1", "return 9")) : reply(call),
  );
  await start("orchestrator", { PLANMESH_LEASE_MS: "900" });
  const sleeper = await spawn("coder", { PLANMESH_DRAIN_SECONDS: "600" });
  const run = await submit(1, { concurrency: 1 });
  await expect.poll(() => model.calls.length, POLLING).toBe(1);
  sleeper.child.kill("SIGSTOP");
  held.open();
  await start("coder");
  await until(run, "code.written");
  sleeper.child.kill("SIGCONT");
  await sleeper.stop();
  await until(run, "tests.written");
  const written = ofType((await client.query("events", { run })).events, "code.written");
  expect(written).toHaveLength(1);
  expect(String(await client.file(run, written[0].data.files["src/tally/c0.py"]))).toContain("return 1");
});

test("a project with a 5 MB input builds from a client, with each service in a folder of its own", async () => {
  const content = randomBytes(5_000_000);
  const project = projectWithInput(content);
  const { start, spawn, as, client } = await useShippedCluster(project.reply);
  await Promise.all([spawn("orchestrator"), spawn("runner"), start("coder"), start("reviewer")]);
  const cwd = temporaryFolder(project.files);
  expect(await planmesh(["build", "--yes"], { cwd, environment: as("client") })).toMatchObject({ status: 0 });
  expect(readFileSync(join(cwd, "tests/test_c0.py"), "utf8")).toContain(hashOf(content));
  const [{ run }] = (await client.query("runs", {})).runs;
  expect(hashOf((await client.result(run)).get("data/large.bin"))).toBe(hashOf(content));
});
