import { type ChildProcess, spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { WorkerRole } from "@planmesh/contracts";
import { findProgram, freePort } from "@planmesh/processes";

const USERS = ["client", "orchestrator", ...WorkerRole.options] as const;
export type User = (typeof USERS)[number] | "admin";

const shipped = (path: string): string => resolve(import.meta.dirname, "../../infra", path);

/** A server on a fixed port that can be killed and started again. */
class Restartable {
  /** All that it has printed. */
  output = "";
  private child: ChildProcess | undefined;

  constructor(
    private readonly program: string,
    private readonly args: string[],
    private readonly readyLine: string,
    private readonly env: Record<string, string> = {},
  ) {}

  start(): Promise<void> {
    const from = this.output.length;
    const child = spawn(findProgram(this.program, process.env) ?? this.program, this.args, { env: this.env });
    this.child = child;
    return new Promise((ready, fail) => {
      child.on("error", fail);
      child.on("close", () => fail(new Error(`${this.program} did not start:\n${this.output.slice(from)}`)));
      for (const stream of [child.stdout, child.stderr]) {
        stream.on("data", (text) => {
          this.output += text;
          if (this.output.includes(this.readyLine, from)) ready();
        });
      }
    });
  }

  async kill(): Promise<void> {
    if (this.child?.kill("SIGKILL")) await once(this.child, "close");
  }
}

export interface BackendOptions {
  tls?: { ca: string; cert: string; key: string };
  /** Adds a user `admin`, who may use every subject. */
  admin?: boolean;
  /** The servers of a NATS cluster, each with a copy of every stream. */
  nodes?: number;
  /** More lines of NATS configuration. */
  natsLines?: string;
  natsArguments?: string[];
  redisArguments?: string[];
}

export type Backend = Awaited<ReturnType<typeof startBackend>>;

/** NATS and Redis as child processes, on the shipped configuration files. */
export async function startBackend(options: BackendOptions = {}) {
  const { tls, admin, nodes = 1, natsLines, natsArguments = [], redisArguments = [] } = options;
  const folder = await mkdtemp(join(tmpdir(), "planmesh-cluster-"));
  const ports = new Set<number>();
  while (ports.size < 1 + 2 * nodes) ports.add(await freePort());
  const [redisPort, ...others] = ports;
  const [natsPorts, routePorts] = [others.slice(0, nodes), others.slice(nodes)];
  const stores = natsPorts.map((_, node) => (node === 0 ? folder : join(folder, `node-${node}`)));
  const secret = randomBytes(12).toString("hex");
  const passwordOf = (user: User): string => `${user.replace("-", "")}${secret}`;
  const variableOf = (user: User): string => `PLANMESH_NATS_${user.toUpperCase().replace("-", "_")}_PASSWORD`;

  let natsFile = shipped(tls ? "nats/nats-tls.conf" : "nats/nats.conf");
  if (admin || natsLines) {
    const text = `${await readFile(natsFile, "utf8")}\n${natsLines ?? ""}\n`;
    natsFile = join(folder, "nats.conf");
    await writeFile(natsFile, text.replace("users: [", `users: [ { user: admin, password: ${passwordOf("admin")} }`));
  }
  const variables = {
    ...Object.fromEntries(USERS.map((user) => [variableOf(user), passwordOf(user)])),
    ...(tls && { PLANMESH_NATS_TLS_CERT: `"${tls.cert}"`, PLANMESH_NATS_TLS_KEY: `"${tls.key}"` }),
  };
  const routes = routePorts.map((port) => `nats://127.0.0.1:${port}`);
  const servers = natsPorts.map((port, node) => {
    const place = ["--addr", "127.0.0.1", "--port", `${port}`, "--store_dir", stores[node]];
    const member = [
      "--name",
      `n${node}`,
      "--cluster_name",
      "test",
      "--cluster",
      routes[node],
      "--routes",
      routes.join(),
    ];
    const words = ["-c", natsFile, ...place, ...(nodes > 1 ? member : []), ...natsArguments];
    return new Restartable("nats-server", words, "Server is ready", variables);
  });
  const redisPlace = ["--bind", "127.0.0.1", "--port", `${redisPort}`, "--dir", folder];
  const redisWords = [shipped("redis/redis.conf"), ...redisPlace, ...redisArguments];
  const redis = new Restartable("redis-server", redisWords, "Ready to accept connections");

  async function stop(): Promise<void> {
    await Promise.all([...servers.map((server) => server.kill()), redis.kill()]);
    await rm(folder, { recursive: true, force: true });
  }
  await Promise.all([...servers.map((server) => server.start()), redis.start()]).catch(async (error) => {
    await stop();
    throw error;
  });
  return {
    folder,
    /** JetStream's storage, with a folder for each stream. */
    streams: join(folder, "jetstream/$G/streams"),
    /** The same for each server of a cluster. */
    storage: stores.map((store) => join(store, "jetstream")),
    natsPort: natsPorts[0],
    redisPort,
    nats: servers[0],
    servers,
    redis,
    /** What a process needs in order to connect as that user. */
    as: (user: User): Record<string, string> => ({
      NATS_URL: natsPorts.map((port) => `nats://${user}:${passwordOf(user)}@127.0.0.1:${port}`).join(),
      ...(user === "orchestrator" && nodes > 1 && { PLANMESH_STREAM_REPLICAS: `${nodes}` }),
      ...(tls && { NATS_TLS_CA: tls.ca }),
      ...(user === "orchestrator" && { REDIS_URL: `redis://127.0.0.1:${redisPort}` }),
    }),
    stop,
  };
}
