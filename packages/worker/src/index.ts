export * from "./model-worker.ts";
