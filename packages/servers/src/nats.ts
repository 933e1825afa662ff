import { rm } from "node:fs/promises";
import { launch, type Server, type ServerOptions } from "./launch.ts";

const USER = "planmesh";

export interface NatsOptions extends ServerOptions {
  /** Otherwise JetStream starts empty. */
  keepStorage?: boolean | undefined;
  /** More lines for the server's configuration file. */
  configuration?: string | undefined;
}

/** A nats-server with JetStream, on loopback, ready when this returns. */
export function startNats(options: NatsOptions): Promise<Server> {
  const { password, keepStorage, configuration = "" } = options;
  return launch(
    {
      name: "nats",
      program: "nats-server",
      oldestVersion: "2.9.10",
      readyLine: "Server is ready",
      prepareData: async (data) => keepStorage || rm(data, { recursive: true, force: true }),
      configuration: (data, port) =>
        [
          `listen: "127.0.0.1:${port}"`,
          `jetstream { store_dir: ${JSON.stringify(data)} }`,
          password ? `authorization { user: ${USER}, password: ${JSON.stringify(password)}, timeout: 30 }` : "",
          configuration,
        ].join("\n"),
      args: (file) => ["--config", file],
      url: (port) => `nats://${password ? `${USER}:${encodeURIComponent(password)}@` : ""}127.0.0.1:${port}`,
    },
    options,
  );
}
