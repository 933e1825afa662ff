export { findSetup } from "./find-setup.ts";
export { checkInstalled } from "./install.ts";
export * from "./setup.ts";
