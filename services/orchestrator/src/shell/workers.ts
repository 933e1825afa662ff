import { type Bus, PRESENCE_MS, QUEUES, queueDepth } from "@planmesh/bus";
import { Presence, type ReplyOf, SUBJECTS, WorkerRole } from "@planmesh/contracts";
import { LRUCache } from "lru-cache";

/** Listens for workers. The function that it returns gives those heard from lately, and each role's queue. */
export function trackWorkers(bus: Bus): () => Promise<ReplyOf<"queues">> {
  const workers = new LRUCache<string, Presence>({ max: 2_000, ttl: PRESENCE_MS * 2.5 });
  bus.listen(SUBJECTS.presence("*"), Presence, (presence) =>
    workers.set(`${presence.role} ${presence.worker}`, presence),
  );
  return async () => ({
    queues: await Promise.all(
      WorkerRole.options.map(async (role) => ({ role, ...(await queueDepth(bus, QUEUES.tasks(role))) })),
    ),
    workers: [...workers.values()].sort((a, b) => a.role.localeCompare(b.role) || a.worker.localeCompare(b.worker)),
  });
}
