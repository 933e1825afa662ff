import { once } from "node:events";
import { createServer, type Server } from "node:http";
import type { Metrics } from "@planmesh/bus";
import { InputError, messageOf } from "@planmesh/contracts";

export interface HealthOptions {
  host: string;
  port: number;
  metrics: Metrics;
  health(): Record<string, boolean>;
  problems(): Record<string, string | undefined>;
}

/** `/health` answers 200 while every service of this process can do its work, and `/metrics` is for Prometheus. */
export async function serveHealth({ host, port, metrics, health, problems }: HealthOptions): Promise<Server> {
  const server = createServer(async (request, response) => {
    if (request.url === "/metrics") {
      response.writeHead(200, { "content-type": "text/plain; version=0.0.4" }).end(await metrics.render());
    } else if (request.url === "/health") {
      const services = health();
      const healthy = Object.values(services).every(Boolean);
      response
        .writeHead(healthy ? 200 : 503, { "content-type": "application/json" })
        .end(JSON.stringify({ healthy, services, ...(!healthy && { problems: problems() }) }));
    } else response.writeHead(404).end("There is /health and /metrics.\n");
  });
  await once(server.listen(port, host), "listening").catch((error: unknown) => {
    throw new InputError(
      `The health server can't listen: ${messageOf(error)}. Change PLANMESH_HEALTH_PORT or PLANMESH_HEALTH_HOST.`,
    );
  });
  return server;
}
