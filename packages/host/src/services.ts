import { join } from "node:path";
import { openTracing, type Service, type ServiceOptions, type Tracing } from "@planmesh/bus";
import { type HostRequest, PACKAGE_ROOT } from "./request.ts";
import { sandboxFor } from "./sandbox.ts";

export interface Started extends Service {
  /** Opens the dashboard, for the gateway. */
  link?: string;
}

const STARTERS = {
  orchestrator: async (options) => (await import("@planmesh/orchestrator")).startOrchestrator(options),
  planner: async (options) => (await import("@planmesh/planner")).startPlanner(options),
  "graph-builder": async (options) => (await import("@planmesh/graph-builder")).startGraphBuilder(options),
  coder: async (options) => (await import("@planmesh/coder")).startCoder(options),
  debugger: async (options) => (await import("@planmesh/debugger")).startDebugger(options),
  reviewer: async (options) => (await import("@planmesh/reviewer")).startReviewer(options),
  async runner(options, request) {
    const [{ startRunner }, sandbox] = await Promise.all([import("@planmesh/runner"), sandboxFor(request)]);
    const runner = await startRunner(options, sandbox);
    return { ...runner, stop: (graceMs) => runner.stop(graceMs).finally(() => sandbox.close()) };
  },
  async gateway(options, { openFolder }) {
    const { startGateway } = await import("@planmesh/gateway");
    return startGateway({ ...options, openFolder, assets: join(PACKAGE_ROOT, "dist", "dashboard") });
  },
} satisfies Record<string, (options: ServiceOptions, request: HostRequest) => Promise<Started>>;

export type Role = keyof typeof STARTERS;

export const ROLES = Object.keys(STARTERS) as Role[];

/** The services of one process. Each has a connection of its own, and they talk only over NATS. */
export class Services {
  private readonly started = new Map<Role, Started>();
  private readonly tracings: Tracing[] = [];

  constructor(
    private readonly request: HostRequest,
    private readonly options: ServiceOptions,
  ) {}

  get link(): string | undefined {
    return this.started.get("gateway")?.link;
  }

  /** After a failure too, `stop` stops those that did start. */
  async start(roles: readonly Role[]): Promise<void> {
    const starting = roles
      .filter((role) => !this.started.has(role))
      .map(async (role) => {
        const tracing = await openTracing(this.options.environment, role, this.options.logger);
        if (tracing) this.tracings.push(tracing);
        this.started.set(role, await STARTERS[role]({ ...this.options, tracing }, this.request));
      });
    await Promise.allSettled(starting);
    await Promise.all(starting);
  }

  health(roles: readonly Role[]): Record<string, boolean> {
    return Object.fromEntries(roles.map((role) => [role, this.started.get(role)?.healthy() ?? false]));
  }

  problems(roles: readonly Role[]): Record<string, string | undefined> {
    const problemOf = (service: Started | undefined): string | undefined =>
      service ? service.problem?.() : "It is still starting. Its log says what it waits for.";
    return Object.fromEntries(roles.map((role) => [role, problemOf(this.started.get(role))]));
  }

  /** The orchestrator goes last, since the others need it to settle their permits. */
  async stop(graceMs: number): Promise<void> {
    const others = [...this.started].filter(([role]) => role !== "orchestrator");
    await Promise.all(others.map(([, service]) => service.stop(graceMs)));
    await this.started.get("orchestrator")?.stop(Math.max(graceMs, 1_000));
    await Promise.all(this.tracings.map((tracing) => tracing.close()));
  }
}
