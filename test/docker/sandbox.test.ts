// Needs a Docker engine on this machine, so that the tests can see its processes and open a listener for it.
import { execFileSync } from "node:child_process";
import { InputError } from "@planmesh/contracts";
import { openSandbox } from "@planmesh/sandbox";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { LIFETIME_LABEL } from "../../packages/sandbox/src/docker/containers.ts";
import { DEFAULT_IMAGE } from "../../packages/sandbox/src/docker/image.ts";
import { commandSuite } from "../../packages/sandbox/test/command-suite.ts";
import { isolationSuite } from "../../packages/sandbox/test/isolation-suite.ts";
import {
  layerOf,
  listen,
  markedSleep,
  POLLING,
  shell,
  startRunner,
  useSandbox,
} from "../../packages/sandbox/test/support.ts";

// The tests' listeners are on loopback.
process.env.PLANMESH_SANDBOX_INSTALL_NETWORK = "host";

const context = useSandbox("docker");
commandSuite(context);
isolationSuite(context);

const docker = (...args) => execFileSync("docker", args, { encoding: "utf8" }).trim();
const containers = () => docker("ps", "-aq", "--no-trunc", "-f", `label=${LIFETIME_LABEL}`).split("\n").filter(Boolean);
const toolchainVolumes = () => docker("volume", "ls", "-qf", "name=planmesh-toolchain-").split("\n");

let earlierVolumes = [];
beforeAll(() => {
  earlierVolumes = toolchainVolumes();
});
afterAll(() => {
  for (const name of toolchainVolumes()) if (name && !earlierVolumes.includes(name)) docker("volume", "rm", name);
});

test("a dead runner's container is removed, and a live runner's is confined and left alone", async () => {
  const [live, orphan, controller] = [markedSleep(), markedSleep(), new AbortController()];
  const outcome = context.sandbox.run(shell(live.script, { signal: controller.signal })).catch((error) => error);
  await expect.poll(live.isRunning, POLLING).toBe(true);
  await expect.poll(containers, POLLING).toHaveLength(1);
  const own = containers();
  expect(JSON.parse(docker("inspect", ...own))[0]).toMatchObject({
    Mounts: [],
    HostConfig: { NetworkMode: "none", ReadonlyRootfs: true, CapDrop: ["ALL"], CpuQuota: 200_000 },
  });

  const runner = await startRunner(context, `await sandbox.run(shell("${orphan.script}"));`);
  await expect.poll(orphan.isRunning, POLLING).toBe(true);
  await runner.kill();
  await expect.poll(containers, POLLING).toEqual(own);
  expect([live.isRunning(), orphan.isRunning()]).toEqual([true, false]);
  controller.abort();
  await outcome;
  expect(containers()).toEqual([]);
});

test("a container that never started is removed once it is past its lifetime", async () => {
  const image = process.env.PLANMESH_SANDBOX_IMAGE || DEFAULT_IMAGE;
  const create = (lifetimeMs) => docker("create", "--label", `${LIFETIME_LABEL}=${lifetimeMs}`, image, "true");
  const young = create(600_000);
  onTestFinished(() => void docker("rm", young));
  create(-1);
  await (await openSandbox(context)).close();
  expect(containers()).toEqual([young]);
});

test("only the latest four layers are kept", async () => {
  for (let count = 0; count < 5; count++) await context.sandbox.run(shell("true", { layer: layerOf({ a: "" }) }));
  expect(toolchainVolumes().filter((name) => /layer-\w+-/.test(name))).toHaveLength(4);
});

test("Docker is the choice where bubblewrap is missing", async () => {
  const sandbox = await openSandbox({ environment: { ...context.environment, PATH: "" } });
  expect(sandbox.kind).toBe("docker");
  await sandbox.close();
});

test("an image that can't be pulled is refused with the fix", async () => {
  const registry = new URL(await listen((_request, response) => response.writeHead(404).end())).host;
  const environment = { ...context.environment, PLANMESH_SANDBOX_IMAGE: `${registry}/absent` };
  const error = await openSandbox({ kind: "docker", environment }).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(InputError);
  expect(error.message).toContain(`docker pull ${registry}/absent`);
});
