import { randomBytes } from "node:crypto";
import { hostname } from "node:os";
import {
  HaltError,
  InputError,
  type InputFor,
  type LookedUp,
  messageOf,
  PermanentError,
  Presence,
  ROLE_OF,
  SUBJECTS,
  Task,
  TaskInput,
  type TaskReference,
  TaskReport,
  type TaskResult,
  TransientError,
  type WorkerRole,
} from "@planmesh/contracts";
import { numberSetting } from "@planmesh/settings";
import { Bus, NATS_LOST } from "./bus.ts";
import { consume, type Delivery, type Disposition } from "./consume.ts";
import { sendDeadLetter } from "./dead-letters.ts";
import { type Opened, open } from "./messages.ts";
import { checkRights } from "./rights.ts";
import type { Service, ServiceOptions } from "./service.ts";
import { QUEUES, queueDepth } from "./streams.ts";
import type { Span } from "./tracing.ts";

/** The orchestrator no longer wants this attempt: it is stale, parked or cancelled. */
export class TaskWithdrawn extends Error {
  override readonly name = "TaskWithdrawn";
}

export interface TaskContext {
  task: Task;
  bus: Bus;
  signal: AbortSignal;
  span?: Span | undefined;
  warn(message: string): void;
  /** Notes a model's look-up, for the history of its component. */
  onLookedUp(lookUp: LookedUp): void;
  /** Says that a reply came from a recording that is older than some of the checks. */
  onOldRecording(): void;
}

export interface WorkerOptions<Role extends WorkerRole> extends ServiceOptions {
  role: Role;
  slots: number;
  handle(input: InputFor<Role>, context: TaskContext): Promise<TaskResult>;
}

export const PRESENCE_MS = 5_000;
/** An endpoint that asks for a longer wait than this pauses the run instead. */
const LONGEST_WAIT_MS = 10 * 60_000;

/** A stateless worker: a task in, a result out. Faults become retries, pauses or dead letters here. */
export async function startWorker<Role extends WorkerRole>(options: WorkerOptions<Role>): Promise<Service> {
  const { role, slots, environment, metrics } = options;
  const maxDeliveries = numberSetting(environment, "PLANMESH_MAX_DELIVERIES", { min: 1, integer: true }) ?? 8;
  const retryMs = numberSetting(environment, "PLANMESH_RETRY_MS", { min: 1 }) ?? 1_000;
  const worker = `${hostname()}-${randomBytes(2).toString("hex")}`;
  const logger = options.logger.child({ service: role });
  const bus = await Bus.connect({ environment, service: role, logger });

  function report(data: TaskReport, delivery: Delivery): Promise<void> {
    const subject = SUBJECTS.result(role, data.run);
    return bus.publish({
      subject,
      type: "planmesh.result",
      schema: TaskReport,
      data,
      run: data.run,
      cause: delivery.id,
    });
  }

  async function deadLetter(delivery: Delivery, error: string, reference?: TaskReference): Promise<Disposition> {
    logger.error({ ...reference, error }, "a task became a dead letter");
    await sendDeadLetter(bus, delivery, error, reference);
    metrics?.deadLetters.inc({ role });
    return "done";
  }

  async function perform(task: Task, delivery: Delivery, signal: AbortSignal, span?: Span): Promise<void> {
    const { run, attempt, component } = task;
    // The other roles learn this from their first permit.
    if (role === "runner") {
      const { wanted } = await bus.request("checkTask", task, { run, signal });
      if (!wanted) throw new TaskWithdrawn();
    }
    const started = new Date();
    const warnings: string[] = [];
    const input = task.input.kind === "stored" ? await bus.files.readJson(run, task.input.hash, TaskInput) : task.input;
    if (ROLE_OF[input.kind] !== role) throw new PermanentError(`A ${input.kind} task is not for the ${role}.`);
    const warn = (message: string): void => void warnings.push(message);
    const origin: { fromOldRecording?: boolean } = {};
    const onOldRecording = (): void => void Object.assign(origin, { fromOldRecording: true });
    const lookUps: LookedUp[] = [];
    const onLookedUp = (lookUp: LookedUp): void => void lookUps.push(lookUp);
    const context = { task, bus, signal, span, warn, onLookedUp, onOldRecording };
    const result = await options.handle(input as InputFor<Role>, context);
    signal.throwIfAborted();
    const startedAt = started.toISOString();
    const details = { warnings, ...(lookUps.length > 0 && { lookUps }), ...origin, worker, startedAt };
    await report({ status: "finished", run, task: task.task, attempt, result, ...details }, delivery);
    const seconds = (Date.now() - started.getTime()) / 1_000;
    metrics?.taskSeconds.observe({ role, kind: input.kind }, seconds);
    logger.info({ run, component, task: task.task, kind: input.kind, seconds }, "task finished");
  }

  async function recover(fault: unknown, task: Task, delivery: Delivery): Promise<Disposition> {
    if (fault instanceof TaskWithdrawn) return "done";
    const reference = { run: task.run, task: task.task, attempt: task.attempt };
    const error = messageOf(fault);
    const askedMs = fault instanceof TransientError ? (fault.retryAfterMs ?? 0) : 0;
    if (fault instanceof HaltError || askedMs > LONGEST_WAIT_MS) {
      const advice = askedMs > 0 ? ` It asks for a wait of ${Math.ceil(askedMs / 60_000)} minutes.` : "";
      await report({ status: "halted", ...reference, error: error + advice }, delivery);
      return "done";
    }
    const permanent = fault instanceof PermanentError || fault instanceof InputError;
    if (permanent || delivery.count >= maxDeliveries) return deadLetter(delivery, error, reference);
    const backOffMs = Math.min(retryMs * 2 ** (delivery.count - 1), 30 * retryMs) * (1 + Math.random() / 4);
    const delayMs = Math.round(Math.max(askedMs, backOffMs));
    logger.warn({ ...reference, component: task.component, error, delayMs }, "a task will be retried");
    metrics?.retries.inc({ role });
    await report({ status: "retrying", ...reference, error, delivery: delivery.count, delayMs }, delivery);
    return { retryInMs: delayMs };
  }

  async function handle(delivery: Delivery, signal: AbortSignal): Promise<Disposition> {
    let opened: Opened<Task>;
    try {
      opened = open(Task, delivery.bytes);
    } catch (error) {
      return deadLetter(delivery, messageOf(error));
    }
    const { data: task, traceparent } = opened;
    const span = options.tracing?.consume(
      traceparent,
      `task ${task.input.kind === "stored" ? role : task.input.kind}`,
      {
        "planmesh.run": task.run,
        "planmesh.task": task.task,
        "planmesh.component": task.component,
        "planmesh.delivery": delivery.count,
      },
    );
    try {
      if (delivery.count > maxDeliveries) throw new PermanentError("Every worker that took this task was lost.");
      await perform(task, delivery, signal, span);
      span?.end();
      return "done";
    } catch (fault) {
      span?.end({}, fault instanceof TaskWithdrawn ? undefined : (fault as Error).name);
      signal.throwIfAborted();
      return recover(fault, task, delivery);
    }
  }

  const queue = QUEUES.tasks(role);
  await checkRights(bus, `$JS.API.CONSUMER.INFO.${queue.stream}.${queue.consumer}`).catch(async (error: unknown) => {
    await bus.close();
    throw error;
  });
  const consumption = consume(bus, { queue, slots, logger, handle });
  metrics?.watchQueues(async () => [{ role, ...(await queueDepth(bus, queue)) }]);
  const announce = (): void => {
    const data = { worker, role, slots, busy: consumption.busy };
    if (bus.connected)
      bus.announce({ subject: SUBJECTS.presence(role), type: "planmesh.presence", schema: Presence, data });
  };
  announce();
  const presence = setInterval(announce, PRESENCE_MS);

  const problem = (): string | undefined => (bus.connected ? consumption.problem : NATS_LOST);

  return {
    healthy: () => !problem(),
    problem,
    async stop(graceMs: number): Promise<void> {
      clearInterval(presence);
      await consumption.drain(graceMs);
      await bus.close();
    },
  };
}
