export { findSetup } from "./find-setup.ts";
export * from "./setup.ts";
