import type { TaskContext } from "@planmesh/bus";
import { type Lesson, NotFoundError } from "@planmesh/contracts";
import type { Memory } from "@planmesh/model";
import { LRUCache } from "lru-cache";

/** Tasks of one run that start together share one answer. At worst, one of them learns again what another worker just has. */
const recent = new LRUCache<string, Lesson[]>({ max: 64, ttl: 1_000 });

/** What is learned about a model is kept by the orchestrator, for all workers and later runs. */
export function sharedMemory({ task: { run }, bus, signal }: TaskContext): Memory {
  return async (model, learned) => {
    const key = `${run} ${model}`;
    const known = learned.length === 0 && recent.get(key);
    if (known) return known;
    const { lessons } = await bus
      .request("lessons", { model, learned }, { run, signal, retryForMs: 60_000 })
      // An older orchestrator keeps none.
      .catch((error: unknown) => (error instanceof NotFoundError ? { lessons: [] } : Promise.reject(error)));
    recent.set(key, lessons);
    return lessons;
  };
}
