import { mkdir } from "node:fs/promises";
import { launch, type Server, type ServerOptions } from "./launch.ts";

/** A redis-server that syncs every write, on loopback, with its earlier data loaded when this returns. */
export function startRedis(options: ServerOptions): Promise<Server> {
  const { password } = options;
  return launch(
    {
      name: "redis",
      program: "redis-server",
      oldestVersion: "7.0.0",
      readyLine: "Ready to accept connections",
      prepareData: (data) => mkdir(data, { recursive: true }),
      configuration: (data, port) =>
        [
          "bind 127.0.0.1",
          `port ${port}`,
          `dir ${JSON.stringify(data)}`,
          "appendonly yes",
          "appendfsync always",
          'save ""',
          "maxmemory-policy noeviction",
          // Redis acts on a stop signal only at its next tick.
          "hz 100",
          password ? `requirepass ${JSON.stringify(password)}` : "",
        ].join("\n"),
      args: (file) => [file],
      url: (port) => `redis://${password ? `:${encodeURIComponent(password)}@` : ""}127.0.0.1:${port}`,
    },
    options,
  );
}
