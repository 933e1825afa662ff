import { createLogger, createMetrics } from "@planmesh/bus";
import type { Client } from "@planmesh/client";
import { InputError, MODEL_ROLES, WorkerRole } from "@planmesh/contracts";
import { didYouMean } from "@planmesh/graph";
import { numberSetting, textSetting } from "@planmesh/settings";
import { serveHealth } from "./health.ts";
import { withModel } from "./model.ts";
import type { HostRequest } from "./request.ts";
import { ROLES, type Role, Services } from "./services.ts";
import { withSystem } from "./system.ts";

const FAULTS_REMEMBERED = 1_000;

type OnDashboard = (link: string | undefined) => void;

function untilAborted(signal: AbortSignal): Promise<void> {
  return new Promise((resolve) => (signal.aborted ? resolve() : signal.addEventListener("abort", () => resolve())));
}

async function runServices(request: HostRequest, roles: readonly Role[], onDashboard: OnDashboard): Promise<void> {
  const { environment, signal } = request;
  const logger = createLogger(environment);
  const drainSeconds = numberSetting(environment, "PLANMESH_DRAIN_SECONDS", { min: 0 }) ?? 60;
  const port = numberSetting(environment, "PLANMESH_HEALTH_PORT", { min: 1, max: 65_535, integer: true });
  const metrics = port === undefined ? undefined : await createMetrics();
  const services = new Services(request, { environment, logger, metrics });
  const host = textSetting(environment, "PLANMESH_HEALTH_HOST") ?? "127.0.0.1";
  if (port && metrics)
    await serveHealth({
      host,
      port,
      metrics,
      health: () => services.health(roles),
      problems: () => services.problems(roles),
    });
  try {
    // A service waits for servers that are not up yet, and must still be stoppable meanwhile.
    await Promise.race([services.start(roles), untilAborted(signal)]);
    if (!signal.aborted) logger.info({ roles }, "ready");
    if (services.link && !environment.PLANMESH_GATEWAY_TOKEN) onDashboard(services.link);
    await untilAborted(signal);
    logger.info("draining");
  } finally {
    await services.stop(drainSeconds * 1_000);
  }
}

/** Runs the named services on `NATS_URL`, until the request is aborted. */
export function serve(request: HostRequest, words: string[], onDashboard: OnDashboard): Promise<void> {
  const unknown = words.find((word) => word !== "all" && !ROLES.includes(word as Role));
  if (unknown)
    throw new InputError(
      `There is no role "${unknown}".${didYouMean(unknown, ROLES)} The roles are ${ROLES.join(", ")}; or all.`,
    );
  if (!request.environment.NATS_URL)
    throw new InputError("serve needs NATS_URL. For a whole system on this machine, use: planmesh up");
  const roles = ROLES.filter((role) => words.includes(role) || words.includes("all"));
  const asksModel = MODEL_ROLES.some((role) => roles.includes(role));
  const run = (served: HostRequest): Promise<void> => runServices(served, roles, onDashboard);
  return asksModel ? withModel(request, run) : run(request);
}

/** Says when a run meets a fault, once for each cause, since whoever started it from a page has no other terminal. */
function tellFaults(client: Client, { notify }: HostRequest): void {
  const told = new Set<string>();
  for (const type of ["task.retried", "task.died"] as const) {
    client.listen(type, ({ correlationid: run, data }) => {
      if (!("error" in data)) return;
      const what = type === "task.died" ? "has a dead letter" : "tries a task again";
      const line = `Run ${run} ${what}: ${data.error.split("\n")[0]}`;
      if (told.size > FAULTS_REMEMBERED) told.clear();
      if (!told.has(line)) notify(line, "warning");
      told.add(line);
    });
  }
}

/** Keeps the whole system up in the project's folder, until the request is aborted. */
export function serveLocally(given: HostRequest, onDashboard: OnDashboard): Promise<void> {
  return withModel(given, (request) =>
    withSystem(request, "owning", async ({ client, start }) => {
      tellFaults(client, request);
      onDashboard(await start([...WorkerRole.options, "gateway"]));
      await untilAborted(request.signal);
    }),
  );
}
