import { execFileSync, spawnSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { freePort } from "@planmesh/processes";
import { expect, onTestFinished, test } from "vitest";
import { startPlanmesh, temporaryFolder } from "../support/cli.ts";
import { POLLING, useShippedCluster } from "./cluster.ts";

/** The output of a `planmesh serve` that must end with status 2, and never say that it is ready. */
async function refusal(role: string, environment: Record<string, string>) {
  const { child, ended } = startPlanmesh(["serve", role], { cwd: temporaryFolder(), environment });
  onTestFinished(() => void child.kill("SIGKILL"));
  const { status, text } = await ended;
  expect(status, text).toBe(2);
  expect(text).not.toContain('"ready"');
  return text;
}

test("a service with another's NATS user exits, and names the user that it needs", async () => {
  const { as, model, start } = await useShippedCluster();
  const settings = { ...model.environment, PLANMESH_HEALTH_PORT: `${await freePort()}` };
  expect(await refusal("coder", { ...settings, ...as("client") })).toMatch(/may not .*NATS_URL.*"coder"/s);
  expect(await refusal("gateway", { ...as("coder"), PLANMESH_GATEWAY_PORT: "0" })).toMatch(/NATS_URL.*"client"/s);
  for (const user of ["reviewer", "orchestrator"] as const) {
    await expect(start("coder", as(user))).rejects.toThrow("lacks the rights of the coder");
  }
});

test("a worker waits for its stream, and is unhealthy for as long as its rights are withdrawn", async () => {
  const { start, backend, log, submit, until } = await useShippedCluster(undefined, { admin: true });
  const coder = await start("coder");
  await expect.poll(log, POLLING).toContain("waiting for the queue");
  expect(coder.healthy()).toBe(true);

  const file = join(backend.folder, "nats.conf");
  const shipped = readFileSync(file, "utf8");
  async function restartWith(text: string) {
    await backend.nats.kill();
    writeFileSync(file, text);
    await backend.nats.start();
  }
  await restartWith(shipped.replace("_PLANMESH.coder.>", "_PLANMESH.nobody.>"));
  await expect.poll(log, POLLING).toMatch(/"level":(50|"error").*lacks the rights of the coder/);
  expect(coder.healthy()).toBe(false);

  await restartWith(shipped);
  await expect.poll(coder.healthy, POLLING).toBe(true);
  await start("orchestrator");
  await until(await submit(1), "code.written");
});

test("an orchestrator uses the database that REDIS_URL names, or exits", async () => {
  const { as, start, submit, backend } = await useShippedCluster();
  const inDatabase = (name: string) => ({
    ...as("orchestrator"),
    REDIS_URL: `${as("orchestrator").REDIS_URL}/${name}`,
  });
  expect(await refusal("orchestrator", inDatabase("99"))).toContain("refused the database number in REDIS_URL");
  await expect(start("orchestrator", inDatabase("runs"))).rejects.toThrow("REDIS_URL is not a number");
  await start("orchestrator", inDatabase("3"));
  await submit(1);
  const keyspace = String(execFileSync("redis-cli", ["-p", `${backend.redisPort}`, "info", "keyspace"]));
  expect(keyspace.match(/^db\d+/gm)).toEqual(["db3"]);
});

test("a health port that is taken, and TLS that the server lacks, are named", async () => {
  const { as, start, backend } = await useShippedCluster();
  const taken = { ...as("orchestrator"), PLANMESH_HEALTH_PORT: `${backend.redisPort}` };
  expect(await refusal("orchestrator", taken)).toMatch(/EADDRINUSE.*PLANMESH_HEALTH_PORT/s);
  const NATS_URL = as("coder").NATS_URL.replace("nats://", "tls://");
  await expect(start("coder", { NATS_URL })).rejects.toThrow("the server does not offer TLS");
});

test("the example that publishes a requirement prints its usage when given none", async () => {
  const { as } = await useShippedCluster();
  const example = join(import.meta.dirname, "../../examples/clients/publish-requirement.mjs");
  const ended = spawnSync(process.execPath, [example], { env: as("client"), encoding: "utf8", timeout: 30_000 });
  expect(ended).toMatchObject({ status: 2, stderr: expect.stringContaining("Usage:") });
});
