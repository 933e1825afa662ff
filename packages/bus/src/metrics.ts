import type { Counter, Histogram } from "prom-client";

export interface QueueDepth {
  role: string;
  waiting: number;
  working: number;
}

/** The Prometheus metrics of one process. */
export interface Metrics {
  taskSeconds: Histogram<"role" | "kind">;
  tokens: Counter<"role" | "direction">;
  retries: Counter<"role">;
  deadLetters: Counter<"role">;
  /** `read` is asked at each scrape. */
  watchQueues(read: () => Promise<QueueDepth[]>): void;
  render(): Promise<string>;
}

export async function createMetrics(): Promise<Metrics> {
  // Once bundled, a CommonJS library has only its default export.
  const { default: client } = await import("prom-client");
  const registry = new client.Registry();
  client.collectDefaultMetrics({ register: registry });
  const registers = [registry];
  const readers: (() => Promise<QueueDepth[]>)[] = [];
  const counter = <Label extends string>(name: string, help: string, labelNames: Label[]): Counter<Label> =>
    new client.Counter({ name: `planmesh_${name}_total`, help, labelNames, registers });
  new client.Gauge({
    name: "planmesh_queue_depth",
    help: "Tasks in a role's queue, waiting or being worked on.",
    labelNames: ["role", "state"],
    registers,
    async collect(): Promise<void> {
      const depths = await Promise.all(readers.map((read) => read().catch(() => [])));
      for (const { role, waiting, working } of depths.flat()) {
        this.set({ role, state: "waiting" }, waiting);
        this.set({ role, state: "working" }, working);
      }
    },
  });
  return {
    taskSeconds: new client.Histogram({
      name: "planmesh_task_seconds",
      help: "Time from taking a task to reporting its result.",
      labelNames: ["role", "kind"],
      buckets: [0.1, 0.5, 1, 2, 5, 10, 20, 60, 180, 600],
      registers,
    }),
    tokens: counter("tokens", "Model tokens, by direction.", ["role", "direction"]),
    retries: counter("retries", "Tasks handed back after a transient fault.", ["role"]),
    deadLetters: counter("dead_letters", "Messages that became dead letters.", ["role"]),
    watchQueues: (read) => void readers.push(read),
    render: () => registry.metrics(),
  };
}
