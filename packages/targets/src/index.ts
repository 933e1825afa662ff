export { bytesOf, textOf } from "./files.ts";
export { type Passage, rankPassages } from "./passages.ts";
export * from "./profile.ts";
export * from "./registry.ts";
export * from "./tools.ts";
