export * from "./model-worker.ts";
export { type ModelTaskContext, modelTaskContext } from "./task-context.ts";
