export * from "./assess.ts";
export * from "./edit.ts";
export * from "./inputs.ts";
export * from "./lock.ts";
export { parseGraph } from "./parse.ts";
export { renderGraph } from "./render.ts";
export * from "./report.ts";
export * from "./subject.ts";
export * from "./validate.ts";
