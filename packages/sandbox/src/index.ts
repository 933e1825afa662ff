export { shellQuote } from "./launch.ts";
export { withLayer } from "./layers.ts";
export { COMPILER_LIMITS } from "./limits.ts";
export { openSandbox, type SandboxOptions } from "./open.ts";
export { hasProgram } from "./runtimes.ts";
export type * from "./sandbox.ts";
export { browserFix, providing } from "./services.ts";
