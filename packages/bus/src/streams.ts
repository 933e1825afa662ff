import { randomUUID } from "node:crypto";
import { SUBJECTS, WorkerRole } from "@planmesh/contracts";
import {
  AckPolicy,
  DiscardPolicy,
  type JetStreamManager,
  type NatsError,
  nanos,
  RetentionPolicy,
  type StreamConfig,
} from "nats";
import type { Bus } from "./bus.ts";

/** A durable consumer that a service's replicas share. */
export interface Queue {
  stream: string;
  consumer: string;
  subject: string;
}

function orchestratorQueue(stream: string, subject: string): Queue {
  return { stream, consumer: "orchestrator", subject };
}

export const QUEUES = {
  submissions: orchestratorQueue("PLANMESH_SUBMISSIONS", SUBJECTS.submitted),
  results: orchestratorQueue("PLANMESH_RESULTS", SUBJECTS.result("*", ">")),
  letters: orchestratorQueue("PLANMESH_DEAD", SUBJECTS.dead(">")),
  tasks: (role: WorkerRole): Queue => ({ stream: "PLANMESH_TASKS", consumer: role, subject: SUBJECTS.task(role, ">") }),
};

export interface StreamSettings {
  leaseMs: number;
  retentionMs: number;
  queuedSubmissions: number;
  replicas: number;
}

export interface EnsureOptions {
  /** Brings what exists in line with the settings. */
  update: boolean;
  /** Replaces the consumers. After a crash one may be ahead of its stream, and would skip new messages. */
  renew: boolean;
}

async function unlessMissing<Value>(lookUp: Promise<Value>): Promise<Value | undefined> {
  try {
    return await lookUp;
  } catch (error) {
    if ((error as NatsError).api_error?.code === 404) return undefined;
    throw error;
  }
}

async function ensureStream(
  manager: JetStreamManager,
  config: Partial<StreamConfig> & { name: string },
  update: boolean,
): Promise<string> {
  const existing = await unlessMissing(manager.streams.info(config.name));
  if (existing && update) {
    // A lower limit would discard what is waiting.
    const room = config.max_msgs && { max_msgs: Math.max(config.max_msgs, existing.state.messages) };
    await manager.streams.update(config.name, { ...config, ...room });
  }
  if (existing) return existing.config.description ?? "";
  const description = randomUUID();
  try {
    await manager.streams.add({ ...config, description });
    return description;
  } catch (error) {
    // Another replica may have won the race to create it.
    const created = await unlessMissing(manager.streams.info(config.name));
    if (!created) throw error;
    return created.config.description ?? "";
  }
}

async function ensureConsumer(
  manager: JetStreamManager,
  queue: Queue,
  leaseMs: number,
  { update, renew }: EnsureOptions,
): Promise<void> {
  const existing = await unlessMissing(manager.consumers.info(queue.stream, queue.consumer));
  if (existing && renew) await unlessMissing(manager.consumers.delete(queue.stream, queue.consumer));
  else if (existing && (!update || existing.config.ack_wait === nanos(leaseMs))) return;
  await manager.consumers.add(queue.stream, {
    durable_name: queue.consumer,
    filter_subject: queue.subject,
    ack_policy: AckPolicy.Explicit,
    ack_wait: nanos(leaseMs),
    // The server never gives up on a message. The next taker counts its deliveries and makes the dead letter,
    // which also covers a worker that dies on the last one.
    max_deliver: -1,
    max_ack_pending: 1_000_000,
    max_waiting: 10_000,
  });
}

/**
 * Creates the streams and consumers that are missing. The result names this generation of the streams:
 * when it differs from the one that a task was issued under, the task or its result may be lost.
 */
export async function ensureStreams(bus: Bus, settings: StreamSettings, options: EnsureOptions): Promise<string> {
  const manager = await bus.connection.jetstreamManager({ checkAPI: false });
  const work = { retention: RetentionPolicy.Workqueue, discard: DiscardPolicy.New };
  const { submissions, results, letters } = QUEUES;
  const streams = [
    {
      name: "PLANMESH_EVENTS",
      subjects: [SUBJECTS.event("*", ">")],
      max_age: nanos(Math.max(settings.retentionMs, 120_000)),
    },
    { ...work, name: submissions.stream, subjects: [submissions.subject], max_msgs: settings.queuedSubmissions },
    { ...work, name: QUEUES.tasks("coder").stream, subjects: [SUBJECTS.task("*", ">")] },
    { ...work, name: results.stream, subjects: [results.subject] },
    { ...work, name: letters.stream, subjects: [letters.subject] },
  ];
  const [, , ...generation] = await Promise.all(
    streams.map((config) => ensureStream(manager, { ...config, num_replicas: settings.replicas }, options.update)),
  );
  const queues = [submissions, results, letters, ...WorkerRole.options.map(QUEUES.tasks)];
  await Promise.all(queues.map((queue) => ensureConsumer(manager, queue, settings.leaseMs, options)));
  return generation.join();
}

/** True once the stream refuses new submissions, which a publisher that asks for no acknowledgement is not told. */
export async function submissionsAreFull(bus: Bus): Promise<boolean> {
  const manager = await bus.connection.jetstreamManager({ checkAPI: false });
  const { config, state } = await manager.streams.info(QUEUES.submissions.stream);
  return state.messages >= config.max_msgs;
}

export async function queueDepth(bus: Bus, queue: Queue): Promise<{ waiting: number; working: number }> {
  const info = await (await bus.jetStream.consumers.get(queue.stream, queue.consumer)).info(true);
  return { waiting: info.num_pending, working: info.num_ack_pending };
}
