export { default as CONTRACT_ADVICE } from "./contracts.md?raw";
export * from "./model-worker.ts";
export * from "./relevance.ts";
export * from "./sections.ts";
