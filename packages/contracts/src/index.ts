export * from "./errors.ts";
export * from "./graph.ts";
export * from "./limits.ts";
export * from "./names.ts";
export * from "./runner-tasks.ts";
export * from "./usage.ts";
