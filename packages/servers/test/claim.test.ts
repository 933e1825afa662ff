import { readdirSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { claimFolder, findOwner } from "../src/index.ts";
import { bundleProgram, startProgram, temporaryFolder } from "./support.ts";

test("a second claim learns who holds the folder, until that is released", async () => {
  const folder = join(temporaryFolder(), "state");
  expect(await findOwner(folder)).toBeUndefined();
  const { claim } = await claimFolder(folder, { command: "build" });
  expect(await claimFolder(folder, { command: "up" })).toEqual({ owner: { pid: process.pid, command: "build" } });
  await claim.publish("nats://127.0.0.1:1");
  expect(await findOwner(folder)).toEqual({ pid: process.pid, command: "build", natsUrl: "nats://127.0.0.1:1" });
  expect(readdirSync(folder).map((name) => statSync(join(folder, name)).mode & 0o777)).toEqual([0o600]);
  await claim.release();
  expect(await findOwner(folder)).toBeUndefined();
  expect(await claimFolder(folder, { command: "up" })).toHaveProperty("claim");
  await claim.release();
  expect(await findOwner(folder)).toMatchObject({ command: "up" });
});

test("of many that race for a killed owner's folder, exactly one gets it", async () => {
  const folder = temporaryFolder();
  const owner = startProgram(
    await bundleProgram(`
      import { claimFolder } from "@planmesh/servers";
      console.log("claim" in (await claimFolder(${JSON.stringify(folder)}, { command: "build" })));
      setInterval(() => {}, 1000);`),
  );
  expect(await owner.next()).toBe(true);
  expect(await findOwner(folder)).toEqual({ pid: owner.pid, command: "build" });
  await owner.kill();
  for (let round = 0; round < 10; round++) {
    const results = await Promise.all(Array.from({ length: 12 }, () => claimFolder(folder, { command: "build" })));
    const winners = results.filter((result) => "claim" in result);
    expect(winners).toHaveLength(1);
    await winners[0].claim.release();
  }
});

test.each(["", "null", '{"pid":', JSON.stringify({ pid: process.pid, identity: "an earlier process" })])(
  "a claim that reads %j holds nothing",
  async (text) => {
    const folder = temporaryFolder();
    writeFileSync(join(folder, "holder.4.json"), text);
    expect(await claimFolder(folder, { command: "build" })).toHaveProperty("claim");
  },
);
