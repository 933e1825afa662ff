import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Client } from "@planmesh/client";
import { InputError, MODEL_ROLES, messageOf, WorkerRole } from "@planmesh/contracts";
import { diagnoseEndpoint, modelSettings } from "@planmesh/model";
import { findProgram, installCommand } from "@planmesh/processes";
import { startNats, startRedis } from "@planmesh/servers";
import { withModel } from "./model.ts";
import type { HostRequest } from "./request.ts";
import { withSandbox } from "./sandbox.ts";

interface Finding {
  name: string;
  ok: boolean;
  detail: string;
}

/** A check gives what it found, or throws what is wrong and how to fix it. */
type Check = (request: HostRequest) => Promise<string>;

const git: Check = async ({ environment }) => {
  const path = findProgram("git", environment);
  if (!path) throw new InputError(`git is missing. Install it with: ${installCommand("git", environment)}`);
  return path;
};

function server(start: typeof startRedis): Check {
  return async ({ environment }) => {
    const folder = await mkdtemp(join(tmpdir(), "planmesh-doctor-"));
    try {
      await (await start({ folder, environment })).stop();
      return "starts";
    } finally {
      await rm(folder, { recursive: true, force: true });
    }
  };
}

const sandbox: Check = (request) =>
  withSandbox(request, async (opened) => {
    const version = async (program: string): Promise<string> => {
      const { stdout, stderr, exitCode } = await opened.run({ argv: [program, "--version"], files: new Map() });
      if (exitCode !== 0) throw new InputError(`${program} does not run in the sandbox: ${stderr}`);
      return stdout.trim();
    };
    return `${opened.kind}, with Node ${await version("node")} and ${await version("python3")}`;
  });

/** Roles with the same settings are tried once. */
const model: Check = (given) =>
  withModel(given, async ({ environment }) => {
    const settings = MODEL_ROLES.map((role) => modelSettings(environment, role)).reverse();
    const distinct = new Map(settings.map(({ role, names: _, ...own }) => [JSON.stringify(own), role]));
    const results = await Promise.all([...distinct.values()].map((role) => diagnoseEndpoint(environment, role)));
    const details = results.map(({ detail }) => detail).join("\n");
    if (results.some(({ ok }) => !ok)) throw new InputError(details);
    return details;
  });

const cluster: Check = async ({ environment }) => {
  const client = await Client.connect(environment);
  // The list of runs is refused, with the cause, while Redis can't be used.
  const asked = Promise.all([client.query("queues", {}), client.query("runs", { limit: 1 })]);
  const [{ queues, workers }] = await asked.finally(() => client.close());
  const absent = WorkerRole.options.filter((role) => !workers.some((worker) => worker.role === role));
  if (absent.length > 0)
    throw new InputError(`Some roles have no worker. Start them with: planmesh serve ${absent.join(" ")}`);
  return `${workers.length} workers, and ${queues.reduce((sum, { waiting }) => sum + waiting, 0)} tasks waiting`;
};

export async function doctor(request: HostRequest): Promise<Finding[]> {
  const local = { git, "nats-server": server(startNats), "redis-server": server(startRedis), sandbox, model };
  const checks = Object.entries(request.environment.NATS_URL ? { git, cluster } : local).map(([name, check]) =>
    check(request).then(
      (detail): Finding => ({ name, ok: true, detail }),
      (error: unknown): Finding => ({ name, ok: false, detail: messageOf(error) }),
    ),
  );
  return Promise.all(checks);
}
