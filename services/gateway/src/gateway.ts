import type { AddressInfo } from "node:net";
import { Bus, checkRights, type Logger, parseJson, type Service, type ServiceOptions } from "@planmesh/bus";
import { Client } from "@planmesh/client";
import { type Folder, InputError, messageOf, NotFoundError, ROUTES } from "@planmesh/contracts";
import { type FastifyInstance, type FastifyReply, fastify } from "fastify";
import { BODY_BYTES, failureOf, Refusal, STATUS_OF } from "./failures.ts";
import { fileRoutes } from "./file-routes.ts";
import { folderRoutes } from "./folder-routes.ts";
import { guard, SECURITY_HEADERS } from "./guard.ts";
import { pageRoutes } from "./page-routes.ts";
import { requestRoutes } from "./request-routes.ts";
import { DEFAULT_PORT, type GatewaySettings, readSettings } from "./settings.ts";
import { streamRoute } from "./stream-route.ts";

export interface GatewayOptions extends ServiceOptions {
  /** The folder of the built dashboard. */
  assets: string;
  /** Opens the repository that the system is up in, if it is in one. */
  openFolder?: ((client: Client) => Folder) | undefined;
}

export interface Gateway extends Service {
  url: string;
  /** Opens the dashboard. The token is in its fragment, which a browser sends to nobody. */
  link: string;
}

function createApp(settings: GatewaySettings, logger: Logger): FastifyInstance {
  const fail = (error: unknown, _request: unknown, reply: FastifyReply): void => {
    const failure = failureOf(error);
    if (failure.code === "internal") logger.error({ error: messageOf(error) }, "a request failed");
    if (failure.code === "unauthorized") reply.header("www-authenticate", "Bearer");
    reply.headers(SECURITY_HEADERS).code(STATUS_OF[failure.code]).type("application/json").send(failure);
  };
  const app = fastify({ bodyLimit: BODY_BYTES, requestTimeout: 30_000, frameworkErrors: fail });
  app.setErrorHandler(fail);
  app.setNotFoundHandler(async ({ method, url }) => {
    throw new NotFoundError(`There is no route ${method} ${url}. The routes are in docs/api.md.`);
  });
  app.removeAllContentTypeParsers();
  app.addContentTypeParser("application/json", { parseAs: "buffer" }, async (_: unknown, body: Buffer) =>
    parseJson(body),
  );
  guard(app, settings);
  return app;
}

async function listen(app: FastifyInstance, { host, port }: GatewaySettings): Promise<number> {
  try {
    await app.listen({ host, port: port ?? DEFAULT_PORT }).catch((error: NodeJS.ErrnoException) => {
      if (port !== undefined || error.code !== "EADDRINUSE") throw error;
      return app.listen({ host, port: 0 });
    });
  } catch (error) {
    throw new InputError(
      `The gateway can't listen: ${messageOf(error)}. Change PLANMESH_GATEWAY_HOST or PLANMESH_GATEWAY_PORT (0 takes a free port).`,
    );
  }
  return (app.server.address() as AddressInfo).port;
}

/** Serves the HTTP routes and the dashboard. On the bus it needs only the rights of an ordinary client. */
export async function startGateway({ environment, logger, assets, openFolder }: GatewayOptions): Promise<Gateway> {
  const settings = readSettings(environment);
  const app = createApp(settings, logger);
  const connections: { close(): Promise<void> }[] = [];

  async function stop(graceMs: number): Promise<void> {
    const deadline = setTimeout(() => app.server.closeAllConnections(), graceMs);
    await app.close();
    clearTimeout(deadline);
    await Promise.all(connections.map((connection) => connection.close()));
  }

  try {
    const bus = await Bus.connect({ environment });
    connections.push(bus);
    await checkRights(bus, ROUTES.runs.subject, JSON.stringify({ limit: 1 }));
    // Event streams have a connection of their own, so that a large download does not hold them up.
    const client = await Client.connect(environment);
    connections.push(client);
    const healthy = (): boolean => bus.connected && client.connected;

    app.get("/health", { config: { open: true } }, async () => {
      if (!healthy()) throw new Refusal("unavailable", "The gateway has lost its connection to NATS, and is retrying.");
      return { status: "ok" };
    });
    requestRoutes(app, bus);
    fileRoutes(app, bus);
    folderRoutes(app, openFolder?.(client));
    streamRoute(app, client, logger);
    await pageRoutes(app, assets);

    const url = `http://${settings.localName}:${await listen(app, settings)}`;
    logger.info({ url }, "the gateway is listening");
    return { url, link: `${url}/#token=${encodeURIComponent(settings.token)}`, healthy, stop };
  } catch (error) {
    await stop(0);
    throw error;
  }
}
