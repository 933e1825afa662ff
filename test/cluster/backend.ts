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
  natsArguments?: string[];
  redisArguments?: string[];
}

export type Backend = Awaited<ReturnType<typeof startBackend>>;

/** NATS and Redis as child processes, on the shipped configuration files. */
export async function startBackend({ tls, admin, natsArguments = [], redisArguments = [] }: BackendOptions = {}) {
  const folder = await mkdtemp(join(tmpdir(), "planmesh-cluster-"));
  const [natsPort, redisPort] = [await freePort(), await freePort()];
  const secret = randomBytes(12).toString("hex");
  const passwordOf = (user: User): string => `${user.replace("-", "")}${secret}`;
  const variableOf = (user: User): string => `PLANMESH_NATS_${user.toUpperCase().replace("-", "_")}_PASSWORD`;

  let natsFile = shipped(tls ? "nats/nats-tls.conf" : "nats/nats.conf");
  if (admin) {
    const text = await readFile(natsFile, "utf8");
    natsFile = join(folder, "nats.conf");
    await writeFile(natsFile, text.replace("users: [", `users: [ { user: admin, password: ${passwordOf("admin")} }`));
  }
  const natsPlace = ["--addr", "127.0.0.1", "--port", `${natsPort}`, "--store_dir", folder];
  const nats = new Restartable("nats-server", ["-c", natsFile, ...natsPlace, ...natsArguments], "Server is ready", {
    ...Object.fromEntries(USERS.map((user) => [variableOf(user), passwordOf(user)])),
    ...(tls && { PLANMESH_NATS_TLS_CERT: `"${tls.cert}"`, PLANMESH_NATS_TLS_KEY: `"${tls.key}"` }),
  });
  const redisPlace = ["--bind", "127.0.0.1", "--port", `${redisPort}`, "--dir", folder];
  const redisWords = [shipped("redis/redis.conf"), ...redisPlace, ...redisArguments];
  const redis = new Restartable("redis-server", redisWords, "Ready to accept connections");

  async function stop(): Promise<void> {
    await Promise.all([nats.kill(), redis.kill()]);
    await rm(folder, { recursive: true, force: true });
  }
  await Promise.all([nats.start(), redis.start()]).catch(async (error) => {
    await stop();
    throw error;
  });
  return {
    folder,
    /** JetStream's storage, with a folder for each stream. */
    streams: join(folder, "jetstream/$G/streams"),
    natsPort,
    redisPort,
    nats,
    redis,
    /** What a process needs in order to connect as that user. */
    as: (user: User): Record<string, string> => ({
      NATS_URL: `nats://${user}:${passwordOf(user)}@127.0.0.1:${natsPort}`,
      ...(tls && { NATS_TLS_CA: tls.ca }),
      ...(user === "orchestrator" && { REDIS_URL: `redis://127.0.0.1:${redisPort}` }),
    }),
    stop,
  };
}
