export { type CommitTask, commitTask } from "./commits/commit-task.ts";
export { type EvaluationOptions, runEvaluation } from "./evaluation.ts";
export { formatEvaluation } from "./format.ts";
export { type Evaluation, SIDES, type SideName } from "./results.ts";
export { findTasks, readTask, type Task } from "./task.ts";
