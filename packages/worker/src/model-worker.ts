import { type Service, type ServiceOptions, startWorker, type TaskContext, TaskWithdrawn } from "@planmesh/bus";
import {
  DEFAULT_CONCURRENCY,
  type InputFor,
  LIMITS,
  type ModelRole,
  type SplitTask,
  type TaskResult,
} from "@planmesh/contracts";
import { openModel } from "@planmesh/model";
import { numberSetting } from "@planmesh/settings";
import { permitGate } from "./gate.ts";
import { tracedGate } from "./model-spans.ts";
import { sharedMemory } from "./shared-memory.ts";
import { type ModelTaskContext, modelTaskContext, Unanswered } from "./task-context.ts";

/** A worker whose tasks are queries to a model, each request under a permit. */
export async function startModelWorker<Role extends ModelRole>(
  role: Role,
  options: ServiceOptions,
  handle: (input: InputFor<Role>, context: ModelTaskContext) => Promise<TaskResult>,
): Promise<Service> {
  const { environment, metrics } = options;
  const model = openModel(environment, role);
  const bounds = { min: 1, max: LIMITS.concurrency, integer: true };
  const slots = numberSetting(environment, "PLANMESH_CONCURRENCY", bounds) ?? DEFAULT_CONCURRENCY;

  async function work(input: InputFor<Role>, context: TaskContext): Promise<TaskResult> {
    const { run, round, revision } = context.task;
    const component = input.kind === "split" ? (input as SplitTask).name : context.task.component;
    const withdrawal = new AbortController();
    const gate = permitGate(context, {
      onWithdrawn: () => withdrawal.abort(),
      onUsage({ inputTokens, outputTokens }) {
        metrics?.tokens.inc({ role, direction: "input" }, inputTokens);
        metrics?.tokens.inc({ role, direction: "output" }, outputTokens);
      },
    });
    const conversation = model.converse({
      key: { run, task: input.kind, component, round, revision },
      gate: tracedGate(gate, context.span, model.provider),
      signal: AbortSignal.any([context.signal, withdrawal.signal]),
      stronger: "stronger" in input && input.stronger === true,
      model: context.task.model,
      memory: sharedMemory(context),
      onOldRecording: context.onOldRecording,
    });
    try {
      return await handle(input, await modelTaskContext(context, model, conversation));
    } catch (error) {
      if (error instanceof Unanswered) {
        options.logger.warn({ run, component, kind: input.kind, stop: error.stop }, "a conversation ended unanswered");
        return { kind: "unusable", reason: error.message };
      }
      throw withdrawal.signal.aborted ? new TaskWithdrawn() : error;
    }
  }

  const worker = await startWorker({ ...options, role, slots, handle: work });
  return {
    ...worker,
    async stop(graceMs: number): Promise<void> {
      await worker.stop(graceMs);
      await model.close();
    },
  };
}
