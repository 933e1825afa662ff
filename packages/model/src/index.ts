export * from "./asking.ts";
