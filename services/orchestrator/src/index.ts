import { setTimeout as delay } from "node:timers/promises";
import { Bus, NATS_LOST, respond, type Service, type ServiceOptions } from "@planmesh/bus";
import { InputError, messageOf } from "@planmesh/contracts";
import { budgetOf, numberSetting, textSetting } from "@planmesh/settings";
import { collectIfDue } from "./shell/files/collector.ts";
import { Contents } from "./shell/files/contents.ts";
import { FolderBackend } from "./shell/files/folder-backend.ts";
import { RedisBackend } from "./shell/files/redis-backend.ts";
import { RunFiles } from "./shell/files/run-files.ts";
import { openInbox } from "./shell/inbox.ts";
import { Letters } from "./shell/letters.ts";
import { Projects } from "./shell/projects.ts";
import { connectRedis } from "./shell/redis.ts";
import { createResponders, requireRedis } from "./shell/responders.ts";
import { Runs } from "./shell/runs.ts";
import { StreamKeeper } from "./shell/stream-keeper.ts";
import { Submissions } from "./shell/submissions.ts";
import { trackWorkers } from "./shell/workers.ts";

const START_TRIES = 12;
const COLLECTION_MS = 10 * 60_000;

export async function startOrchestrator(options: ServiceOptions): Promise<Service> {
  const { environment, metrics, tracing } = options;
  const logger = options.logger.child({ service: "orchestrator" });
  const leaseMs = numberSetting(environment, "PLANMESH_LEASE_MS", { min: 300, integer: true }) ?? 30_000;
  const retentionMs = Math.ceil(
    (numberSetting(environment, "PLANMESH_RETENTION_HOURS", { min: 1e-6 }) ?? 720) * 3_600_000,
  );
  const maxRuns = numberSetting(environment, "PLANMESH_MAX_RUNS", { min: 1, integer: true }) ?? 500;
  const replicas = numberSetting(environment, "PLANMESH_STREAM_REPLICAS", { min: 1, max: 5, integer: true }) ?? 1;
  const queuedSubmissions =
    numberSetting(environment, "PLANMESH_MAX_WAITING", { min: 1, integer: true }) ?? Math.max(maxRuns, 20_000);
  const uploadBytes = numberSetting(environment, "PLANMESH_MAX_UPLOAD_BYTES", { min: 1, integer: true });
  const budget = budgetOf(environment);
  const streams = { leaseMs, retentionMs, queuedSubmissions, replicas };

  const filesFolder = textSetting(environment, "PLANMESH_FILES_FOLDER");
  const inFolder = filesFolder === undefined ? undefined : new FolderBackend(filesFolder);

  const storage = await connectRedis(environment, logger);
  const { redis } = storage;
  const bus = await Bus.connect({ environment, service: "orchestrator", logger }).catch((error: unknown) => {
    redis.disconnect();
    throw error;
  });
  const keeper = new StreamKeeper(bus, redis, streams, logger);
  const files = new RunFiles(redis, new Contents(inFolder ?? new RedisBackend(redis)), uploadBytes);
  const runs: Runs = new Runs(
    {
      ...{ redis, files, bus, logger, tracing, leaseMs, retentionMs },
      generation: () => keeper.generation,
      onCommit: (run, changes) => projects.onCommit(run, changes),
      exchange: (run) => projects.exchange(run),
    },
    maxRuns,
  );
  const submissions = new Submissions(runs, files, budget);
  const projects = new Projects(runs, files, submissions, logger);
  const parts = {
    ...options,
    logger,
    bus,
    runs,
    submissions,
    projects,
    letters: new Letters(redis, runs, submissions),
  };
  // Replicas that start together can get in each other's way, and a NATS cluster needs a moment to elect a leader.
  for (let tries = 1; ; tries++) {
    try {
      await storage.check();
      await keeper.pass(runs);
      break;
    } catch (error) {
      if (tries < START_TRIES) await delay(tries * 50);
      else {
        await bus.close();
        redis.disconnect();
        throw new InputError(
          `The streams can't be set up: ${messageOf(error)}. NATS needs JetStream, and this user the orchestrator's rights.`,
        );
      }
    }
  }

  const workers = trackWorkers(bus);
  metrics?.watchQueues(async () => (await workers()).queues);
  const responders = createResponders(parts, { redis, files }, workers);
  const stopResponding = respond(bus, {
    responders,
    logger,
    admit: (name) => requireRedis(storage.problem(), name),
    store: (run, bytes) => files.write(run, bytes),
  });
  const inbox = openInbox(parts);
  await bus.connection.flush().catch(() => {});

  const stopping = new AbortController();
  async function repeat(name: string, work: () => Promise<void>): Promise<void> {
    while (await delay(Math.min(leaseMs / 3, 2_000), true, { signal: stopping.signal }).catch(() => false)) {
      await work().catch((error: unknown) => {
        if (!stopping.signal.aborted) logger.warn({ error: messageOf(error) }, `${name} failed`);
      });
    }
  }
  void repeat("a check of Redis", storage.check);
  void repeat("a sweep", () => keeper.pass(runs));
  void repeat("a collection of files", () => collectIfDue(redis, files, Math.min(retentionMs, COLLECTION_MS)));

  const problem = (): string | undefined =>
    bus.connected
      ? [storage.problem(), keeper.problem, ...inbox.map((queue) => queue.problem)].find(Boolean)
      : NATS_LOST;

  return {
    healthy: () => !problem(),
    problem,
    async stop(graceMs: number): Promise<void> {
      stopping.abort();
      const drained = Promise.all([stopResponding(), ...inbox.map((queue) => queue.drain(graceMs))]).then(() =>
        projects.drain(),
      );
      // Whatever still waits for Redis is delivered again, to another replica.
      await Promise.race([drained, delay(graceMs + 1_000, undefined, { ref: false })]);
      await bus.close();
      redis.disconnect();
    },
  };
}
