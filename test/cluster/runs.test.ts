import { execFileSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { toChunks } from "@planmesh/bus";
import { LIMITS, SUBJECTS } from "@planmesh/contracts";
import { hashOf } from "@planmesh/contracts/hash";
import { expect, test } from "vitest";
import { tallyProject } from "../support/projects.ts";
import { gate, ofType, POLLING, reply, useCluster, useShippedCluster } from "./cluster.ts";

const counting = (count: number) => Array.from({ length: count }, (_, index) => index + 1);

async function bareRequests(cluster) {
  const { connection } = await cluster.connect("client");
  return async (subject: string, body: unknown) =>
    (await connection.request(`planmesh.${subject}`, JSON.stringify(body), { timeout: 30_000 })).json();
}

test("with two orchestrators, subscribers who join at any time get every event once and in order", async () => {
  const held = gate();
  const { start, submit, until, client, model } = await useCluster(async (call) => {
    if (model.calls.length > 40) await held.opened;
    return reply(call);
  });
  await Promise.all([start("orchestrator"), start("orchestrator"), start("coder"), start("coder")]);
  const run = await submit(80);
  const early = until(run, "tests.written", 80);
  await expect.poll(() => model.calls.length, POLLING).toBeGreaterThan(40);
  const midway = until(run, "tests.written", 80);
  held.open();
  const events = await early;
  expect(events.length).toBeGreaterThan(500);
  expect(events.map(({ sequence }) => sequence)).toEqual(counting(events.length));
  expect(await midway).toEqual(events);
  expect(await until(run, "tests.written", 80)).toEqual(events);
  await until(run, "code.written", 80);
  expect(model.calls).toHaveLength(160);
  expect((await client.query("status", { run })).spending.calls).toBe(160);
});

test("a repeated run is harmless, and refused with another body", async () => {
  const cluster = await useCluster();
  await cluster.start("orchestrator", { PLANMESH_MAX_RUNS: "1" });
  const ask = await bareRequests(cluster);
  const body = { run: "once", text: "Count words.", yes: true };
  const replies = await Promise.all([1, 2, 3].map(() => ask("command.submit", body)));
  expect(replies).toEqual([{ run: "once" }, { run: "once" }, { run: "once" }]);
  expect((await ask("command.submit", { ...body, text: "Count lines." })).error).toContain("Choose another name");
  const { events } = await ask("query.events", { run: "once" });
  expect(events.map(({ type }) => type)).toEqual(["planmesh.run.started", "planmesh.task.issued"]);

  await ask("command.once.cancel", {});
  expect(await ask("command.submit", { ...body, run: "next" })).toEqual({ run: "next" });
  expect(await ask("command.submit", body)).toEqual({ run: "once" });
});

test("run.started echoes the id of a submitted CloudEvent", async () => {
  const { start, connect, client } = await useCluster();
  await start("orchestrator");
  const event = { specversion: "1.0", id: "order-17", source: "shop", type: "any", data: { text: "Count words." } };
  (await connect("client")).connection.publish(SUBJECTS.submitted, JSON.stringify(event));
  await expect.poll(async () => (await client.query("runs", {})).runs, POLLING).toHaveLength(1);
  const [{ run }] = (await client.query("runs", {})).runs;
  expect((await client.query("events", { run })).events[0].data).toMatchObject({ submission: "order-17" });
});

test("change on a finished run starts one that rebuilds only what it touches", async () => {
  const edit = { summary: "Subtract", components: { c0: { addBehaviour: ["It subtracts."] } } };
  const cluster = await useCluster((call) => {
    if (call.task === "change") return JSON.stringify(edit);
    return call.task === "code" && call.round > 1 ? reply(call).replace("return 1", "return 2 - 1") : reply(call);
  });
  const { start, startWorkers, submit, until, client, model } = cluster;
  await start("orchestrator");
  const ask = await bareRequests(cluster);
  const first = await submit(2);
  expect((await ask(`command.${first}.change`, { text: "Subtract." })).error).toContain("Let it finish first");
  await Promise.all([startWorkers(), start("planner")]);
  await until(first, "run.succeeded");

  const { run } = await ask(`command.${first}.change`, { text: "Have the total subtract.", yes: true });
  await until(run, "run.succeeded");
  const asked = model.calls.filter((call) => call.run === run).map(({ component }) => component);
  expect(new Set(asked)).toEqual(new Set([undefined, "c0"]));
  const total = async (name: string) => String((await client.result(name)).get("src/tally/c0.py"));
  expect(await total(run)).toContain("2 - 1");
  expect(await total(first)).not.toContain("2 - 1");
});

test("a finished run expires with all its keys, and an unfinished one stays", async () => {
  const { start, submit, client, backend } = await useShippedCluster();
  await start("orchestrator", { PLANMESH_RETENTION_HOURS: "0.0001", PLANMESH_LEASE_MS: "300" });
  await submit(1, { run: "open" });
  await client.submit({ run: "ended", text: "Count words." }, new Map([["notes.txt", Buffer.from("notes")]]));
  await client.command("ended", "cancel", {});
  const keys = () => String(execFileSync("redis-cli", ["-p", `${backend.redisPort}`, "keys", "*"]));
  await expect.poll(keys, POLLING).not.toContain("{ended}");
  await expect(client.query("status", { run: "ended" })).rejects.toThrow("There is no run ended");
  expect((await client.query("runs", {})).runs).toMatchObject([{ run: "open" }]);
  await submit(1, { run: "ended" });
  expect(ofType((await client.query("events", { run: "ended" })).events, "run.cancelled")).toEqual([]);
});

test("each limit is refused by name, and starts no run", async () => {
  const cluster = await useShippedCluster();
  await cluster.start("orchestrator", { PLANMESH_MAX_RUNS: "2" });
  const ask = await bareRequests(cluster);
  const refusal = async (body: object) => (await ask("command.submit", body)).error;

  expect(await refusal({ text: "x".repeat(LIMITS.requirementCharacters + 1) })).toContain("longer than 100000");
  const ids = counting(LIMITS.components + 1).map((index) => `c${index - 1}`);
  const components = Object.fromEntries(ids.map((id) => [id, { owner: "user", files: [`src/${id}.py`] }]));
  const wide = { ...tallyProject({ size: 1 }).graph, components };
  expect(await refusal({ graph: JSON.stringify(wide) })).toContain("the limit is 2500");
  const deep = tallyProject({ size: LIMITS.graphDepth + 1, fanOut: 1 });
  expect(await refusal({ graph: deep.yaml })).toContain("over 32 levels deep");

  const store = (chunks: object[]) => ask("command.store", { run: "big", chunks });
  const [chunk] = toChunks(randomBytes(1_000));
  expect((await store([{ ...chunk, count: 1_000 }])).error).toContain("over the limit of 50000000 bytes");
  expect((await store([{ ...chunk, index: 1 }])).error).toContain("no part 1");
  const manifest = Buffer.from(JSON.stringify({ "absent.txt": chunk.hash }));
  await store(toChunks(manifest));
  expect(await refusal({ run: "big", text: "Count.", files: hashOf(manifest) })).toContain("absent.txt");
  const nearlyFull = ["hset", "planmesh:{big}:files", "bytes", `${LIMITS.projectBytes - 999}`];
  execFileSync("redis-cli", ["-p", `${cluster.backend.redisPort}`, ...nearlyFull]);
  expect((await store([chunk])).error).toContain("250000000 bytes");
  expect(await ask("query.runs", {})).toEqual({ runs: [] });

  const errors = await Promise.all(counting(10).map((index) => refusal({ run: `r${index}`, text: "Count words." })));
  expect(errors.filter(Boolean)).toEqual(Array(8).fill(expect.stringContaining("PLANMESH_MAX_RUNS")));
  expect(await ask("command.submit", { text: "Count words." })).toMatchObject({ code: "too-many" });
});
