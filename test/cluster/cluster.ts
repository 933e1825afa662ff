import { readFileSync } from "node:fs";
import { join } from "node:path";
import { Bus, createLogger, type Service, type ServiceOptions } from "@planmesh/bus";
import { Client, type EventType, type RunEvent } from "@planmesh/client";
import { startCoder } from "@planmesh/coder";
import { startOrchestrator } from "@planmesh/orchestrator";
import { startPlanner } from "@planmesh/planner";
import { startReviewer } from "@planmesh/reviewer";
import { startRunner } from "@planmesh/runner";
import { onTestFinished } from "vitest";
import { removeTemporaryFolders, temporaryFolder } from "../support/cli.ts";
import { tallyProject } from "../support/projects.ts";
import { openTestSandbox } from "../support/sandbox.ts";
import { type Handler, startScriptedModel } from "../support/scripted-model.ts";
import { startTestServers } from "../support/servers.ts";
import { serve } from "../support/system.ts";
import { type BackendOptions, startBackend, type User } from "./backend.ts";

type Settings = Record<string, string>;

export const POLLING = { timeout: 60_000, interval: 20 };

export const graphOf = (size: number) => tallyProject({ size }).yaml;

/** Right answers for any `graphOf`. */
export const { reply } = tallyProject({ size: 1 });

const STARTS = {
  orchestrator: startOrchestrator,
  planner: startPlanner,
  coder: startCoder,
  reviewer: startReviewer,
  async runner(options: ServiceOptions): Promise<Service> {
    const sandbox = await openTestSandbox(options.environment);
    const runner = await startRunner(options, sandbox);
    return { ...runner, stop: (graceMs) => runner.stop(graceMs).then(() => sandbox.close()) };
  },
};

/** A promise, and the function that resolves it. */
export function gate() {
  let open = () => {};
  const opened = new Promise<void>((resolve) => {
    open = resolve;
  });
  return { open, opened };
}

export const ofType = (events: RunEvent[], type: EventType) => events.filter((it) => it.type === `planmesh.${type}`);

/** Empty servers, a scripted model and a client, for one test. The test starts the services that it needs. */
export async function useCluster(handler: Handler = reply) {
  const { natsUrl, redisUrl, stop } = await startTestServers();
  return assemble({ as: () => ({ NATS_URL: natsUrl, REDIS_URL: redisUrl }), stop }, handler);
}

/** The same on the shipped configuration files, with servers that the test may restart. */
export async function useShippedCluster(handler: Handler = reply, options: BackendOptions = {}) {
  const backend = await startBackend(options);
  return { backend, ...(await assemble(backend, handler)) };
}

async function assemble(servers: { as(user: User): Settings; stop(): Promise<void> }, handler: Handler) {
  const logFile = join(temporaryFolder(), "log");
  const logger = createLogger({ PLANMESH_LOG_LEVEL: "debug" }, logFile);
  const model = await startScriptedModel((call) => handler(call));
  const cleanUps: (() => unknown)[] = [removeTemporaryFolders, servers.stop, model.close];
  onTestFinished(async () => {
    for (const cleanUp of cleanUps.reverse()) await cleanUp();
  });

  async function start(role: keyof typeof STARTS, settings: Settings = {}) {
    const own = role === "runner" ? process.env : model.environment;
    const environment = { PLANMESH_RETRY_MS: "5", ...own, ...servers.as(role), ...settings };
    const service = await STARTS[role]({ environment, logger });
    cleanUps.push(() => service.stop(0));
    return service;
  }

  /** The same as a `planmesh serve` process. */
  async function spawn(role: User, settings: Settings = {}) {
    const own = role === "runner" || role === "orchestrator" ? {} : model.environment;
    const served = await serve([role], { PLANMESH_RETRY_MS: "5", ...own, ...servers.as(role), ...settings });
    cleanUps.push(() => served.child.kill("SIGKILL"));
    return served;
  }

  async function connect(user: User) {
    const bus = await Bus.connect({ environment: servers.as(user), service: user === "client" ? undefined : user });
    cleanUps.push(() => bus.close());
    return bus;
  }

  const client = await Client.connect(servers.as("client"));
  cleanUps.push(() => client.close());

  /** The run's events from its first, until there are `count` of that type. */
  async function until(run: string, type: EventType, count = 1) {
    const events: RunEvent[] = [];
    for await (const event of client.follow(run)) {
      events.push(event);
      if (event.type === `planmesh.${type}` && ofType(events, type).length === count) break;
      if (event.type === "planmesh.run.failed") throw new Error(event.data.reason);
    }
    return events;
  }

  return {
    client,
    model,
    start,
    spawn,
    connect,
    until,
    as: servers.as,
    log: () => readFileSync(logFile, "utf8"),
    startWorkers: () => Promise.all([start("coder"), start("reviewer"), start("runner")]),
    submit: (size: number, options = {}) => client.submit({ graph: graphOf(size), yes: true, ...options }),
    depth: async (role: string) => (await client.query("queues", {})).queues.find((queue) => queue.role === role),
  };
}
