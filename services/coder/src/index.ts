import type { Service, ServiceOptions } from "@planmesh/bus";
import type { InputFor, TaskResult } from "@planmesh/contracts";
import { type ModelTaskContext, startModelWorker } from "@planmesh/worker";
import { writeComponent } from "./component.ts";
import { writeStep } from "./step.ts";

/** Code and tests are separate tasks, and the task for the tests can reach nothing of the new code. */
export function write(input: InputFor<"coder">, context: ModelTaskContext): Promise<TaskResult> {
  return input.change ? writeStep(input, input.change, context) : writeComponent(input, context);
}

export function startCoder(options: ServiceOptions): Promise<Service> {
  return startModelWorker("coder", options, write);
}
