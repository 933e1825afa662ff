import { Client } from "@planmesh/client";
import { startPlanmesh, temporaryFolder } from "./cli.ts";
import { startTestServers } from "./servers.ts";

const SERVICES = ["orchestrator", "planner", "graph-builder", "coder", "debugger", "reviewer", "runner"];

/** A `planmesh serve` process, once it is ready. */
export async function serve(roles: string[], environment: Record<string, string | undefined>) {
  const started = startPlanmesh(["serve", ...roles], {
    cwd: temporaryFolder(),
    environment: { PLANMESH_DRAIN_SECONDS: "0", ...environment },
  });
  await started.printed(/"msg":"ready"/);
  const stop = () => {
    started.child.kill("SIGTERM");
    return started.ended;
  };
  return { ...started, stop };
}

/** Real servers, and the services in a process of their own. `environment` names the model, among other settings. */
export async function startSystem(environment: Record<string, string | undefined>, roles = SERVICES) {
  const servers = await startTestServers();
  const addresses = { NATS_URL: servers.natsUrl, REDIS_URL: servers.redisUrl };
  const services = await serve(roles, { ...environment, ...addresses }).catch(async (error) => {
    await servers.stop();
    throw error;
  });
  const client = await Client.connect(addresses);
  return {
    natsUrl: servers.natsUrl,
    redisUrl: servers.redisUrl,
    client,
    services,
    async stop() {
      await client.close();
      await services.stop();
      await servers.stop();
    },
  };
}
