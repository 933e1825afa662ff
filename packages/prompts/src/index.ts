export { default as CONTRACT_ADVICE } from "./contracts.md?raw";
export * from "./relevance.ts";
export * from "./sections.ts";
