export { type Baseline, runBaseline } from "./change/baseline.ts";
export { judgeBatch } from "./change/integrate.ts";
export { proveChange } from "./change/prove.ts";
export type { Edits } from "./change/runs.ts";
export { warmCleanStart } from "./clean-start.ts";
export { verifyComponent } from "./component.ts";
export { steady } from "./failure-text.ts";
export { verifyProject } from "./project.ts";
export { inspectFiles, lookUpDocs, prepareProject, workspaceOf } from "./workspace.ts";
