import { randomBytes } from "node:crypto";
import { existsSync } from "node:fs";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { LocalServers } from "@planmesh/servers";

export type TestServers = LocalServers;

/** An empty NATS and an empty Redis: in containers where Docker is present, otherwise from local binaries. */
export function startTestServers(): Promise<TestServers> {
  return process.env.DOCKER_HOST || existsSync("/var/run/docker.sock") ? inContainers() : fromBinaries();
}

async function fromBinaries(): Promise<TestServers> {
  const { startServers } = await import("@planmesh/servers");
  const folder = await mkdtemp(join(tmpdir(), "planmesh-servers-"));
  const servers = await startServers({ folder, environment: process.env });
  return {
    ...servers,
    async stop() {
      await servers.stop();
      await rm(folder, { recursive: true, force: true });
    },
  };
}

async function inContainers(): Promise<TestServers> {
  const { GenericContainer, Wait } = await import("testcontainers");
  const password = randomBytes(24).toString("hex");
  const start = (image: string, port: number, readyLine: string, command: string) =>
    new GenericContainer(image)
      .withEntrypoint(command.split(" "))
      .withExposedPorts(port)
      .withWaitStrategy(Wait.forLogMessage(readyLine))
      .start();
  const natsImage = process.env.PLANMESH_NATS_IMAGE || "nats:2.11-alpine";
  const redisImage = process.env.PLANMESH_REDIS_IMAGE || "redis:7.4-alpine";
  const starts = [
    start(natsImage, 4222, "Server is ready", `nats-server --jetstream --user planmesh --pass ${password}`),
    start(redisImage, 6379, "Ready to accept connections", `redis-server --appendonly yes --requirepass ${password}`),
  ] as const;
  const stop = async (): Promise<void> => {
    await Promise.allSettled(starts.map(async (started) => (await started).stop()));
  };
  try {
    const [nats, redis] = await Promise.all(starts);
    return {
      natsUrl: `nats://planmesh:${password}@${nats.getHost()}:${nats.getFirstMappedPort()}`,
      redisUrl: `redis://:${password}@${redis.getHost()}:${redis.getFirstMappedPort()}`,
      stop,
    };
  } catch (error) {
    await stop();
    throw error;
  }
}
