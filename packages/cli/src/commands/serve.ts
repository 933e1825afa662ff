import { createLogger, createMetrics } from "@planmesh/bus";
import { InputError, MODEL_ROLES, WorkerRole } from "@planmesh/contracts";
import { didYouMean } from "@planmesh/graph";
import { numberSetting, textSetting } from "@planmesh/settings";
import { type Context, commandLine } from "../context.ts";
import { EXIT } from "../exit.ts";
import { serveHealth } from "../system/health.ts";
import { withModel } from "../system/local-model.ts";
import { ROLES, type Role, Services } from "../system/services.ts";
import { withSystem } from "../system/system.ts";

function untilAborted(signal: AbortSignal): Promise<void> {
  return new Promise((resolve) => (signal.aborted ? resolve() : signal.addEventListener("abort", () => resolve())));
}

async function runServices(context: Context, roles: readonly Role[]): Promise<number> {
  const { environment, signal, output } = context;
  const logger = createLogger(environment);
  const drainSeconds = numberSetting(environment, "PLANMESH_DRAIN_SECONDS", { min: 0 }) ?? 60;
  const port = numberSetting(environment, "PLANMESH_HEALTH_PORT", { min: 1, max: 65_535, integer: true });
  const metrics = port === undefined ? undefined : await createMetrics();
  const services = new Services(context, { environment, logger, metrics });
  const host = textSetting(environment, "PLANMESH_HEALTH_HOST") ?? "127.0.0.1";
  if (port && metrics) await serveHealth({ host, port, metrics, health: () => services.health(roles) });
  try {
    // A service waits for servers that are not up yet, and must still be stoppable meanwhile.
    await Promise.race([services.start(roles), untilAborted(signal)]);
    if (!signal.aborted) logger.info({ roles }, "ready");
    if (services.link && !environment.PLANMESH_GATEWAY_TOKEN) output.say(`Dashboard: ${services.link}`);
    await untilAborted(signal);
    logger.info("draining");
  } finally {
    await services.stop(drainSeconds * 1_000);
  }
  return EXIT.done;
}

export function serve(context: Context, words: string[]): Promise<number> {
  const unknown = words.find((word) => word !== "all" && !ROLES.includes(word as Role));
  if (unknown)
    throw new InputError(
      `There is no role "${unknown}".${didYouMean(unknown, ROLES)} The roles are ${ROLES.join(", ")}; or all.`,
    );
  if (!context.environment.NATS_URL)
    throw new InputError("serve needs NATS_URL. For a whole system on this machine, use: planmesh up");
  const roles = ROLES.filter((role) => words.includes(role) || words.includes("all"));
  const asksModel = MODEL_ROLES.some((role) => roles.includes(role));
  return asksModel ? withModel(context, (served) => runServices(served, roles)) : runServices(context, roles);
}

export function up(given: Context): Promise<number> {
  if (given.environment.NATS_URL) return runServices(given, ["gateway"]);
  return withModel(given, (context) =>
    withSystem(context, "owning", async ({ start }) => {
      const link = await start([...WorkerRole.options, "gateway"]);
      context.output.answer({ link }, () => [
        [["bold", "Planmesh is up."], " Stop it with Ctrl-C."],
        `Dashboard: ${link}`,
        `Commands in this folder join it. Get a run's result with: ${commandLine(context, "pull RUN")}`,
      ]);
      await untilAborted(context.signal);
      return EXIT.done;
    }),
  );
}
