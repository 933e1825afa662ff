import { SUBJECTS } from "@planmesh/contracts";
import { expect, test } from "vitest";
import { graphOf, POLLING, useCluster } from "./cluster.ts";

test("malformed messages become dead letters with the validation error, and stop nothing", async () => {
  const { start, connect, client, submit, until } = await useCluster();
  await Promise.all([start("orchestrator"), start("coder")]);
  const { jetStream, connection } = await connect("client");
  const subjects = [
    SUBJECTS.submitted,
    SUBJECTS.task("coder", "x"),
    SUBJECTS.result("coder", "x"),
    SUBJECTS.dead("coder"),
  ];
  const newer = JSON.stringify({ specversion: "1.0", id: "1", source: "s", type: "t", dataversion: 99, data: {} });
  const bodies = ["{", "null", '{"text": 5}', newer, Buffer.from([0xff, 0]), "\u0001".repeat(900_000), "[".repeat(1e5)];
  for (const body of bodies) {
    for (const subject of subjects) await jetStream.publish(subject, body);
    expect((await connection.request("planmesh.command.submit", body)).json()).toMatchObject({ code: "invalid" });
  }
  const letters = async () => (await client.query("letters", {})).letters;
  await expect.poll(letters, POLLING).toHaveLength(subjects.length * bodies.length);
  const errors = (await letters()).filter(({ subject }) => subject === SUBJECTS.submitted).map(({ error }) => error);
  for (const part of ["not JSON", "text: Invalid input", "newer Planmesh"]) expect(errors.join("\n")).toContain(part);
  await until(await submit(1), "code.written");

  const [{ id }] = await letters();
  await expect(client.settleLetters("replay", { letter: id })).rejects.toThrow("still fails");
  expect(await client.settleLetters("replay", { all: true })).toEqual([]);
  expect(await client.settleLetters("drop", { all: true })).toHaveLength(subjects.length * bodies.length);
  expect(await letters()).toEqual([]);
});

test("a published submission that is over the limit of runs is kept, and can be replayed", async () => {
  const { start, connect, client, submit } = await useCluster();
  await start("orchestrator", { PLANMESH_MAX_RUNS: "1" });
  const first = await submit(1);
  (await connect("client")).connection.publish(SUBJECTS.submitted, JSON.stringify({ run: "late", graph: graphOf(1) }));
  await expect
    .poll(async () => (await client.query("letters", {})).letters, POLLING)
    .toMatchObject([{ error: expect.stringContaining("PLANMESH_MAX_RUNS") }]);
  await client.command(first, "cancel", {});
  expect(await client.settleLetters("replay", { all: true })).toHaveLength(1);
  expect(await client.query("status", { run: "late" })).toMatchObject({ status: "running" });
});

test("letters beyond the limit wait in their stream, and come in when there is room", async () => {
  const { start, connect, client, log } = await useCluster();
  await start("orchestrator");
  const { jetStream } = await connect("client");
  for (let sent = 0; sent < 1_002; sent += 167) {
    await Promise.all(Array.from({ length: 167 }, () => jetStream.publish(SUBJECTS.submitted, "{")));
    await expect.poll(() => log().split("became a dead letter").length - 1, POLLING).toBe(sent + 167);
  }
  await expect.poll(() => log().split("waits for room").length - 1, POLLING).toBe(2);
  expect(await client.settleLetters("drop", { all: true })).toHaveLength(1_000);
  await expect.poll(async () => (await client.query("letters", {})).letters, POLLING).toHaveLength(2);
});
